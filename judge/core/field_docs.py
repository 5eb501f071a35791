"""The docstrings under a model's fields.

pydantic's `use_attribute_docstrings` parses each class's source on import, which took a quarter of the client's import
time. Only schemas show them, so they are read when one is made.
"""

import ast
import functools
import inspect
import sys
from itertools import pairwise


def field_doc(model: type, field: str) -> str | None:
    owner = next(base for base in model.__mro__ if field in inspect.get_annotations(base))
    if not owner.__module__.startswith("judge."):  # A user's subclass may have no source file.
        return None
    return _docs_in(owner.__module__).get((owner.__qualname__, field))


@functools.cache
def _docs_in(module: str) -> dict[tuple[str, str], str]:
    docs = {}
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(node, ast.ClassDef):
            for pair in pairwise(node.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=field)), ast.Expr(value=ast.Constant(value=str(text))):
                        docs[node.name, field] = inspect.cleandoc(text)
    return docs
