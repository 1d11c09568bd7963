"""The Python in the manual and in the notebook runs."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(root, page):
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    names = {"__name__": "__main__"}
    for block in blocks:
        if "huggingface" not in block:
            exec(block, names)


def run_notebook(root, without_tag):
    notebook = nbformat.read(root / "python/lesson.ipynb", as_version=4)
    notebook.cells = [cell for cell in notebook.cells if without_tag not in cell.metadata.get("tags", [])]
    return NotebookClient(notebook, timeout=600).execute()


def test_the_sample_solutions_pass_the_notebooks_checks(root):
    cells = run_notebook(root, without_tag="exercise").cells
    pages = [output.get("data", {}).get("text/html", "") for cell in cells for output in cell.get("outputs", [])]
    assert any("<iframe" in page for page in pages) and any("my PRO" in page for page in pages)


def test_an_unsolved_exercise_fails_its_check(root):
    with pytest.raises(CellExecutionError, match="PRO should gain"):
        run_notebook(root, without_tag="solution")
