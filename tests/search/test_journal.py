import pytest

from graphnas.errors import InputError
from graphnas.search.folder import claim
from graphnas.search.journal import Journal, Row


class Note(Row):
    text: str


@pytest.fixture
def path(tmp_path):
    journal = Journal(tmp_path / "notes.jsonl", Note)
    for text in ("one", "two\u2028é\n", "three"):
        journal.append(Note(text=text))
    return journal.path


def test_a_cut_anywhere_in_the_last_line_loses_at_most_that_line(path):
    whole = path.read_bytes()
    for end in range(whole.rindex(b"{"), len(whole) + 1):
        path.write_bytes(whole[:end])
        Journal(path, Note).append(Note(text="four"))
        last = ["three"] if end >= len(whole) - 1 else []
        assert [note.text for note in Journal(path, Note).read()] == ["one", "two\u2028é\n", *last, "four"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [(b'{"text": "tw', "JSON"), (b"\xff\x00", "JSON"), (b"{}", "text"), (b"[]", "row"), (b'{"version": 2}', "newer")],
)
def test_damage_elsewhere_is_reported_with_file_and_line(path, line, cause):
    first, _, last = path.read_bytes().splitlines()
    path.write_bytes(b"\n".join([first, line, last, b""]))
    with pytest.raises(InputError, match=rf"notes.jsonl, line 2.*{cause}"):
        Journal(path, Note).read()


def test_a_folder_has_one_user_and_one_set_of_settings(tmp_path):
    with claim(tmp_path, {"seed": 0, "shape": (1, 2)}), pytest.raises(InputError, match="in use"):
        claim(tmp_path, {"seed": 0, "shape": (1, 2)}).__enter__()
    with pytest.raises(InputError, match=r"settings: seed was 0, is now 1\."):
        claim(tmp_path, {"seed": 1, "shape": (1, 2)}).__enter__()
    with claim(tmp_path, {"seed": 0, "shape": (1, 2)}):
        pass


def test_logs_of_unknown_settings_are_not_continued(path):
    with pytest.raises(InputError, match="cannot be continued"):
        claim(path.parent, {}).__enter__()


def test_settings_that_were_refused_do_not_bind_the_folder(tmp_path):
    with pytest.raises(InputError, match="no such device"), claim(tmp_path, {"device": "gpu"}):
        raise InputError("no such device")
    with claim(tmp_path, {"device": "cuda"}):
        assert "cuda" in (tmp_path / "settings.json").read_text()
