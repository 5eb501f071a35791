from judge.client.calls import Calls


class ExportCalls(Calls):
    pass
