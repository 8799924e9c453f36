"""A fit that an earlier release's `latentbook report` saved still makes its report."""

import shutil
from pathlib import Path

import pandas as pd
from bs4 import BeautifulSoup

from latentbook.report import rendering


def test_a_report_of_format_1_is_written_again(tmp_path):
    shutil.copy(Path(__file__).parent / "format_1_report.nc", tmp_path / "fit.nc")
    rendering.write(tmp_path, "Again")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert "f401c66d4bc3" in page.body.text  # the checksum of its data
    sheets = pd.read_excel(tmp_path / "results.xlsx", None, engine="openpyxl")
    assert (
        sheets["About"].set_index("Item").loc["Title", "Details"] == "A stored report"
    )
    assert sheets["Loadings"]["column"].tolist() == ["a", "b", "c"]
    assert sheets["Scores"]["id"].tolist() == list(range(101, 121))
    imputed = pd.read_excel(
        tmp_path / "imputed.xlsx", "Imputation 2", engine="openpyxl"
    )
    assert imputed[["a", "b", "c"]].isin([1, 2, 3, 4, 5]).all(axis=None)
