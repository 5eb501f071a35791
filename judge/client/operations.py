from judge.client.calls import Calls


class OperationCalls(Calls):
    pass
