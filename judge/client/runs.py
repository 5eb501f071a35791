from judge.client.calls import Calls


class RunCalls(Calls):
    pass
