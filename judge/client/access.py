from collections.abc import Sequence

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.key import Change, IssuedKey, Key, Role


class AccessCalls(Calls):
    @call
    async def me(self) -> Key:
        return await self.http.call("GET", path("me"), Key)

    @call
    async def issue_key(
        self, name: str, role: Role, *, tags: Sequence[str] = (), languages: Sequence[str] = ()
    ) -> IssuedKey:
        """Make a key. Its secret and sign-in link are given this once."""
        wanted = {"name": name, "role": role, "tags": tags, "languages": languages}
        return await self.http.call("POST", path("keys"), IssuedKey, wanted)

    @call
    async def list_keys(self) -> list[Key]:
        return await self.http.everything(path("keys"), Key)

    @call
    async def revoke_key(self, key_id: str) -> Key:
        return await self.http.call("DELETE", path("keys", key_id), Key)

    @call
    async def changes(self) -> list[Change]:
        """Who changed a rubric, calibration or key, newest first."""
        return await self.http.everything(path("changes"), Change)
