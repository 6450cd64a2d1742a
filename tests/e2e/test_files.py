"""Each file holds the points (1.5, 2), (4.5, 6) and (4.5, 7.25), whose tree has length 6.25."""

import base64
import gzip
import json

import numpy as np
import pytest

POINTS = np.array([[1.5, 2], [4.5, 6], [4.5, 7.25]])
ROWS = "1.5,2\n4.5,6\n4.5,7.25\n"

FORMS = {
    "no header": ROWS,
    "header": "a,b\n" + ROWS,
    "mark and CRLF": "\ufeff" + ROWS.replace("\n", "\r\n"),
    "CR": ROWS.replace("\n", "\r"),
    "no final newline": ROWS.strip(),
    "quotes": '"a, cm","b\nmm"\n"1.5","2"\n4.5,6\n4.5,7.25\n',
    "padding and signs": "a , b\n +1.5 , 2\n4.5,\t6\n45e-1,7.25\u00a0\n",
    "blank rows": "\na,b\n\n1.5,2\n,\n4.5,6\n  \n4.5,7.25\n\n",
    "title": "Survey of 2024\nSite 3,\n\na,b\n" + ROWS,
    "comments": "# made by, hand\n# a,b\n1.5,2\n# recalibrated\n4.5,6\n4.5,7.25\n",
    "trailing delimiter": "a,b,\n" + ROWS.replace("\n", ",\n"),
    "decimal commas": "a;b\n1,5;2\n4,5;6\n4,5;7,25\n",
    "tabs": "the a\tthe b\n" + ROWS.replace(",", "\t"),
    "aligned": "   1.5D+00   2\n   4.5      6\n   4.5 \t 7.25\n",
    "pandas index": ",a,b\n0,1.5,2\n1,4.5,6\n2,4.5,7.25\n",
    "pandas numbered": "0,1\n1.5,2.0\n4.5,6.0\n4.5,7.25\n",
    "R write.csv": '"","a","b"\n"1",1.5,2\n"2",4.5,6\n"3",4.5,7.25\n',
    "R write.table": '"a" "b"\n"1" 1.5 2\n"2" 4.5 6\n"3" 4.5 7.25\n',
    "R write.table of some rows": '"a" "b"\n"1" 1.5 2\n"5" 4.5 6\n"9" 4.5 7.25\n',
    "id and text": "id,a,b,site\n17,1.5,2,north\n4,4.5,6,south\n90,4.5,7.25,north\n",
    "saved indexes": ",,index,sample_id,Unnamed: 0.1,a,b\n"
    "0,0,7,3,0,1.5,2\n0,1,2,1,1,4.5,6\n1,0,5,9,2,4.5,7.25\n",
    "postcodes": 'zip,a,b\n"02139",1.5,2\n"10001",4.5,6\n"94110",4.5,7.25\n',
    "text without a header": "1.5,2,north\n4.5,6,south\n4.5,7.25,north\n",
}

FAULTS = {
    "a,b\n1,2\n3\n4,5\n": "line 3 has 1 field, but the table has 2 columns",
    "1,2,3\n4,5\n6,7\n": "line 1 has 3 fields",
    "a,b,c\n1,2\n4,5\n": "line 1 has 3 column names",
    "a,b\n1,2\n3,\n": 'line 3, column "b" is empty',
    "a,b\n1,2\n3,NaN\n": 'line 3, column "b" is "NaN"',
    "a,b\n1,2\n#N/A,4\n": 'line 3, column "a" is "#N/A"',
    "1,inf\n3,4\n": 'line 1, column 1 is "inf"',
    "1.5,2x\n3,4\n": 'line 1, column 1 is "2x"',
    "a,b\n1,$2\n3,$4\n": 'line 2, column "b" is "$2"',
    "a\tb\n1,234\t2\n3,456\t4\n": 'is "1,234"',
    "a\n1,5\n7,25\n3,5\n": "commas mark decimals",
    'a,b\n1,2\n"3,4\n5,6\n': "line 3 opens a quote",
    "a\n1,5\n2,7\n3,1\n": "commas mark decimals",
    'a\n1.5\n""\n3.5\n': 'line 3, column "a" is empty',
    "#DIV/0!,3\n1,2\n3,4\n": 'line 1, column 0 is "#DIV/0!"',
    "1x,2\n1,2\n3,4\n": 'line 1, column 0 is "1x"',
    "a,b\n1,2\n#N/A\n3,4\n5,6\n": "line 3 has 1 field",
    "a\n0\n1.7e308\n": 'row 1, column "a" is 1.7e+308',
    "2019,2020\n"
    + ROWS.replace(",2\n", ",2.5\n").replace(",6", ",6.5") * 2: "may name the columns",
    "a,b\n": "no rows",
    "": "no rows",
}


def length(cli, *flags, **options):
    return cli.json("spanning-tree", *flags, **options)["total_length"]


@pytest.mark.parametrize("form", FORMS)
def test_text_forms_give_the_clean_result(cli, form):
    (cli.folder / "t.csv").write_bytes(FORMS[form].encode())
    assert length(cli, "--x", "t.csv") == 6.25


@pytest.mark.parametrize("text", FAULTS)
def test_faults_are_placed(cli, text):
    (cli.folder / "t.csv").write_text(text)
    assert FAULTS[text] in cli.error("spanning-tree", "--x", "t.csv")


@pytest.mark.parametrize("encoding", ["UTF-16", "CP1252"])
def test_other_encodings_are_named_by_the_user(cli, encoding):
    (cli.folder / "t.csv").write_text("größe,b\n" + ROWS, encoding)
    assert "line 1 is not UTF-8" in cli.error("spanning-tree", "--x", "t.csv")
    assert length(cli, "--x", "t.csv:größe", "--encoding", encoding) == 3


def test_standard_input_and_the_header_switch(cli):
    assert length(cli, "--x", "-", input=ROWS) == 6.25
    assert length(cli, "--x", "-", "--header", input=ROWS) == 1.25


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", ">f2", "i1", ">i2", "<i4", "<i8", "u1"])
def test_npy_of_any_type_and_order(cli, dtype, order):
    values = POINTS * 4 - (0 if dtype == "u1" else 10)
    np.save(cli.folder / "t.npy", np.array(values, dtype, order=order))
    assert length(cli, "--x", "t.npy") == 25
    assert length(cli, "--x", "t.npy:1") == 21


@pytest.mark.parametrize(
    "labels", [["é", "é", "b", "b"], [True, True, False, False], [2**60 + 1] * 2 + [2**60] * 2]
)
def test_npy_labels(cli, labels):
    np.save(cli.folder / "y.npy", labels)
    assert cli.json("bayes-error", "--x", "1,2,3,4", "--labels", "y.npy")["cross_edges"] == 1


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (POINTS.astype(object), "Python objects"),
        (POINTS.astype(complex), "not real numbers"),
        (np.zeros(2, "f8,i4"), "records"),
        (np.zeros((2, 2, 2)), "shape [2, 2, 2]"),
        (np.array([[1, 2], [3, np.nan]]), "row 1, column 1 is NaN"),
    ],
)
def test_npy_faults_are_named(cli, array, message):
    np.save(cli.folder / "t.npy", array)
    assert message in cli.error("spanning-tree", "--x", "t.npy")


def test_npy_cut_anywhere_is_refused(cli):
    np.save(cli.folder / "t.npy", POINTS)
    whole = (cli.folder / "t.npy").read_bytes()
    for size in range(6, len(whole), 13):
        (cli.folder / "t.npy").write_bytes(whole[:size])
        assert "t.npy" in cli.error("spanning-tree", "--x", "t.npy")


def test_gzip_from_a_file_or_a_pipe(cli):
    packed = gzip.compress(ROWS.encode())
    (cli.folder / "t.csv.gz").write_bytes(packed)
    assert length(cli, "--x", "t.csv.gz") == 6.25
    with (cli.folder / "t.csv.gz").open("rb") as pipe:
        assert length(cli, "--x", "-", stdin=pipe) == 6.25
    (cli.folder / "t.csv.gz").write_bytes(packed[:-9])
    assert "cut short" in cli.error("spanning-tree", "--x", "t.csv.gz")


@pytest.mark.parametrize(
    ("ending", "encoding"), [("\n", "UTF-8"), ("\r\n", "UTF-16"), ("\r", "UTF-8")]
)
def test_a_file_of_many_pieces_keeps_its_rows_and_line_numbers(cli, ending, encoding):
    rows = [f'{i}.5,"é, ""{i % 3}""{ending}€"' for i in range(150_000)]
    flags = "spanning-tree", "--x", "t.csv", "--labels", "t.csv:b", "--encoding", encoding
    (cli.folder / "t.csv").write_bytes(ending.join(["a,b", *rows]).encode(encoding))
    reply = cli.json(*flags)
    assert reply["total_length"] == reply["cross_edges"] == 149_999
    (cli.folder / "t.csv").write_bytes(ending.join(["a,b", *rows, "x,y"]).encode(encoding))
    assert 'line 300002, column "a" is "x"' in cli.error(*flags)


def test_rows_with_missing_values_are_dropped_on_request_from_all_inputs(cli):
    (cli.folder / "t.csv").write_text(
        "a,b,c,unused\n1.5,2,p,\n0,NA,p,1\n4.5,6,p,1\n9,9,,1\n4.5,7.25,q,1\n"
    )
    np.save(cli.folder / "y.npy", [0, 1, 0, np.nan, 1])
    assert "--drop-missing" in cli.error("spanning-tree", "--x", "t.csv:a,b")
    for labels in "t.csv:c", "y.npy":
        flags = "spanning-tree", "--x", "t.csv:a,b", "--labels", labels, "--drop-missing"
        reply = cli.json(*flags)
        assert (reply["total_length"], reply["cross_edges"]) == (6.25, 1)
        assert "3 rows, 2 columns of t.csv; dropped 2 with missing values" in cli(*flags).stdout


def test_separate_samples_lose_only_their_own_rows(cli):
    (cli.folder / "t.csv").write_text("a,b\n1,2\n3,\n5,\n7,8\n9,10\n")
    report = cli("two-sample-test", "--x", "t.csv:a", "--y", "t.csv:b", "--drop-missing").stdout
    assert "x: 5 rows" in report
    assert "y: 3 rows" in report


@pytest.mark.parametrize("delimiter", [",", ";", " "])
def test_numbers_in_every_style_are_read_to_the_bit(cli, delimiter):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.choice([0, 0, 0, 3, -3, 9, -12, 40], 20_000)
    styles = "{!r}", "{:.3f}", "{:.18e}", "{:.15g}", "{:.19f}", "{:.25f}", "{:.0f}", "{:+.6E}"
    rows = [[style.format(value) for style in styles] for value in values.tolist()]
    # Halfway between two doubles, and just beside that.
    rows.append([f"4503599627370497.{digits}" for digits in ("5", "499", "501", "50")] * 2)
    text = "".join(delimiter.join(row) + "\n" for row in rows)
    (cli.folder / "t.csv").write_text(text.replace(".", ",") if delimiter == ";" else text)
    cli.json("neighbor-graph", "--x", "t.csv", "--k", 1, "--output", "out")
    sent = json.loads((cli.folder / "out/run.json").read_text())["request"]["x"]["raw"]
    assert base64.b64decode(sent) == np.array([list(map(float, row)) for row in rows]).tobytes()


def test_files_whose_rows_do_not_pair_up_are_refused(cli):
    flags = "spanning-tree", "--x", "x.csv", "--labels", "y.csv:y"
    (cli.folder / "x.csv").write_text(",a\n0,1.5\n1,2.5\n2,7.5\n")
    (cli.folder / "y.csv").write_text(",y\n2,v\n0,u\n1,u\n")
    assert "in another order" in cli.error(*flags)
    (cli.folder / "x.csv").write_text("a,b\n1,0\n,\n2,0\n3,0\n9,0\n")
    (cli.folder / "y.csv").write_text("y,w\nu,1\nv,1\nu,1\n,\nv,1\n")
    assert "empty rows in other places" in cli.error(*flags)
    reply = cli.json(*flags, "--drop-missing")
    assert (reply["lengths"]["shape"], reply["cross_edges"]) == ([2], 1)
