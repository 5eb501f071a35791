from judge.client.calls import Calls


class SuiteCalls(Calls):
    pass
