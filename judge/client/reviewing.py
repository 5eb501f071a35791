from judge.client.calls import Calls


class ReviewingCalls(Calls):
    pass
