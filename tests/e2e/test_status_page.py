import csv
import io
import os
import shutil
import subprocess
from html import escape

import graphinfo
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from sweeps import ENDLESS, GAUSSIAN

MARKUP = '<img src=x onerror="document.title=1">&amp;'
FORMULA = '=HYPERLINK("x"),<b>'


def test_metrics_count_calls_errors_and_jobs(server):
    for values in [0, 1], [0, 2], [np.nan]:
        server.start("SpanningTree", x={"values": values}).code()
    assert server.metric('calls_total{code="OK",method="SpanningTree"}') == 2
    assert server.metric('calls_total{code="INVALID_ARGUMENT",method="SpanningTree"}') == 1
    for kind in "queue", "compute":
        assert server.metric(f'{kind}_seconds_count{{method="SpanningTree"}}') == 3
    graphinfo.connect(server.address).sweep("entropy", **ENDLESS)
    assert server.metric("jobs") == 1


def test_the_csv_is_the_commands_and_its_text_stays_text(server, cli):
    tables = {FORMULA: np.arange(50.0) ** 2, "plain": np.arange(50.0) ** 3}
    job = graphinfo.connect(server.address).sweep("entropy", vary={"x": tables}).wait()
    _, text = server.page(f"/jobs/{job.id}/results.csv")
    assert text == cli("jobs", "results", job.id, "--server", server.address).stdout
    assert [row["x"] for row in csv.DictReader(io.StringIO(text))] == ["'" + FORMULA, "plain"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_shows_jobs_and_a_curve_and_text_stays_text(server, tmp_path):
    client = graphinfo.connect(server.address)
    bad = client.submit("entropy", x=pd.DataFrame({MARKUP: [1.0, np.inf] * 9}))
    with pytest.raises(graphinfo.InvalidInput):
        bad.wait()
    vary = {"x.n": [30, 100, 300, 1000, 3000], "estimator": ["auto", "knn"]}
    client.sweep("entropy", x=GAUSSIAN, vary=vary, repeats=5, name=MARKUP).wait()

    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--virtual-time-budget=2000",
        "--window-size=1100,800",
        "--dump-dom",
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    flags += [f"--user-data-dir={tmp_path}/profile", f"--screenshot={tmp_path}/page.png"]
    url = server.site.replace("://", f"://me:{server.token}@")
    page = subprocess.check_output(["chromium", *flags, url], text=True, timeout=90)

    shown = escape(MARKUP, quote=False)
    assert page.count(shown) == 3 and "<img" not in page and "<title>graphinfo<" in page
    assert "50/50" in page and "Cannot update" not in page
    pixels = imread(tmp_path / "page.png")[150:450, :, :3]
    coloured = np.ptp(pixels, axis=2) > 0.4
    assert coloured.any(axis=0).mean() > 0.6, "the curve does not cross the page"
