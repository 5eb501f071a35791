from judge.client.calls import Calls


class RefinementCalls(Calls):
    pass
