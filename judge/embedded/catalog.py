"""The models on offer. Each is pinned to a commit, since a calibration holds only while its judge stays the same."""

from typing import NamedTuple


class Model(NamedTuple):
    repository: str
    commit: str
    download_size: str

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


JUDGES = {
    f"embedded/{model.name}": model
    for model in (
        Model("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", "3.1 GB"),
        Model("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", "1 GB"),
        Model("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab", "0.3 GB"),
    )
}
EMBEDDER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "0.5 GB"
)
