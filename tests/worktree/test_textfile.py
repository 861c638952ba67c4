import pytest

from applier import Reason, Refused
from applier.worktree.textfile import TextFile, decode_snippet

SENTENCES = {
    "latin-1": "Größe ändern, café à emporter",
    "cp1252": "it’s “quoted”, and costs 5 €",
    "cp1251": "Вычисляет сумму заказа",
    "koi8_r": "Вычисляет сумму заказа",
    "cp1253": "Υπολογίζει το σύνολο",
    "cp932": "ソート機能の合計を計算する",
    "euc_jp": "合計を計算する",
    "gbk": "返回用户的订单列表",
    "cp950": "返回用戶的訂單列表",
    "cp949": "합계를 계산한다",
}


def refusal(data, added):
    with pytest.raises(Refused) as caught:
        file = TextFile.decode(data, "file", added)
        print(file.encode(file.text + added))
    assert caught.value.reason is Reason.ENCODING
    return str(caught.value)


@pytest.mark.parametrize(
    "data", [b"caf\xc3\xa9\r\n", b"\xef\xbb\xbfa\n", b"caf\xe9\x81\n", b"", b"\x87\x90\x81\xe0", bytes(range(1, 256))]
)
def test_bytes_come_back_as_they_were(data):
    file = TextFile.decode(data, "file")
    assert file.encode(file.text + "x") == data + b"x"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_wide_encodings_keep_their_mark_and_a_lone_surrogate(encoding):
    file = TextFile.decode("\ufeffa\ud800\n".encode(encoding, "surrogatepass"), "file")
    assert file.encode(file.text + "😀") == "\ufeffa\ud800\n😀".encode(encoding, "surrogatepass")


@pytest.mark.parametrize("quotes", [True, False])
@pytest.mark.parametrize("encoding", SENTENCES)
def test_new_text_is_stored_in_the_files_legacy_encoding(encoding, quotes):
    line = f"# {SENTENCES[encoding]}\n"
    added = f"# {SENTENCES[encoding][::-1]}\n"
    file = TextFile.decode(line.encode(encoding), "file", line * quotes + added)
    assert file.encode(file.text + added) == (line + added).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "old", "new"),
    [
        ("cp1250", "Oblicza sumę zamówienia", "Zwróć też błędy"),
        ("cp1250", "Sprawdź, czy użytkownik może się zalogować", "Błąd: nieprawidłowa wartość"),
        ("iso8859_2", "Sprawdź, czy użytkownik może się zalogować", "Błąd: nieprawidłowa wartość"),
        ("cp1250", "Vypočítá celkovou cenu objednávky před zaplacením", "Děkujeme, přijďte zítra"),
        ("cp1250", "A rendelés végösszegének kiszámítása az első lépésből", "Egyszerű művelet"),
        ("cp1254", "Siparişin toplam tutarını hesaplar", "Geçersiz değer"),
        ("latin-1", "Copyright © 2003 José Müller", "Año nuevo, très tôt"),
    ],
)
def test_languages_in_latin_letters_are_told_apart(encoding, old, new):
    text, added = f"def total(order):\n    # {old}\n    return sum(order.prices)\n", f"# {new}\n"
    assert TextFile.decode(text.encode(encoding), "file").text == text
    assert TextFile.decode(text.encode(encoding), "file", added).encode(text + added) == (text + added).encode(encoding)


@pytest.mark.parametrize(
    ("data", "added", "named"),
    [
        (b"caf\xe9\n", "漢", "Latin-1, which cannot hold '漢' (U+6F22"),
        (b"caf\xe9\n", "€", "EURO SIGN"),
        ("naïve – résumé".encode("cp1252"), "Dvořák", "R WITH CARON"),
        ("ÄÖÜäöüß".encode("latin-1"), "€", "Latin-1"),
        ("café".encode("cp850"), "ö", "cannot be told"),
        (b"caf\xe9\n", "ł", "L WITH STROKE"),
        (b"voil\xe0 \xe0 caf\xe9\n", "а новый", "CYRILLIC"),
        ("Вычисляет сумму заказа".encode("cp1251"), "é", "E WITH ACUTE"),
        ("合計を計算する".encode("cp932"), "£", "POUND SIGN"),  # it would be stored as its wide twin
        (b"# coding: ascii\n", "é", "ASCII"),
        (b"\xf7\xd7\xf7\xd7\xf7", "é", "cannot be told"),
        (b"a\n", "\udc80", "UTF-8"),
        ("Oblicza sumę zamówienia".encode("cp1250"), "ą", "CP1250 or ISO8859-2, which differ in 'ą'"),
    ],
)
def test_text_that_the_encoding_cannot_hold_is_refused_by_name(data, added, named):
    assert named in refusal(data, added)


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("#!/bin/python\n# -*- coding: latin-1 -*-\n", "latin-1"),
        ("# vim: set fileencoding=cp850 :\n", "cp850"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>\n', "latin-1"),
        ('<!doctype html>\n<head>\n<meta charset="windows-1252">\n', "cp1252"),
        ('@charset "iso-8859-15";\n', "iso8859_15"),
        ('open(name, encoding="latin-1")\n', "utf-8"),
        ("\n\n# coding: latin-1\n", "utf-8"),
        ("# coding: latin-1\n# converted since: ü\n", "utf-8"),
        *(
            (f"# coding: {name}\n", "utf-8")
            for name in ("binary", "utf-16", "utf-7", "rot13", "unicode_escape", "idna")
        ),
        ("# coding: utf-8-sig\n", "utf-8"),
        ('// read(path, { encoding: "latin1" })\n', "utf-8"),
        ("# Notes on encoding: latin1 or not\n", "utf-8"),
        ('<template><meta charset="gbk"></template>\n', "utf-8"),
    ],
)
def test_a_declared_encoding_holds_for_the_first_letter_beyond_ascii(head, encoding):
    assert TextFile.decode(head.encode(), "file").encode(head + "é") == (head + "é").encode(encoding)


def test_an_edit_of_the_declaration_must_not_strand_the_bytes():
    assert TextFile.decode(b"# coding: latin-1\n", "file").encode("é") == "é".encode()
    with pytest.raises(Refused, match="declared encoding"):
        TextFile.decode(b"# coding: latin-1\n\xe9", "file").encode("# coding: utf-8\né")


def test_a_declaration_may_correct_a_guess():
    file = TextFile.decode("Děkuji".encode("cp1250"), "file")
    assert file.encode(f"# coding: cp1250\n{file.text}") == "# coding: cp1250\nDěkuji".encode("cp1250")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Zażółć gęślą jaźń", "cp1250"), ("表示", "cp932"), ("# 表示", "cp932"), ("ошибка", "cp1251")],
)
def test_a_legacy_snippet_with_no_evidence_is_not_read_as_western(text, encoding):
    with pytest.raises(Refused, match="cannot be told"):
        print(TextFile("").read_snippet(text.encode(encoding)))


@pytest.mark.parametrize("line", ["# § 12", "# §§ 3", "# 10 £", "a × b", "1 ÷ 2", "# ®", "# …", "# à 5"])
def test_signs_that_stand_alone_are_western(line):
    data, added = f"{line}\n".encode("cp1252"), "# 20 °\n"
    assert TextFile("").read_snippet(data) == f"{line}\n"
    file = TextFile.decode(data, "file", added)
    assert file.encode(file.text + added) == data + added.encode("cp1252")


def test_a_stray_byte_does_not_make_utf8_something_else():
    data = "# naïve café\n".encode() + b"# caf\xe9\n"
    file = TextFile.decode(data, "file")
    assert file.encode(file.text + "é→") == data + "é→".encode()


@pytest.mark.parametrize("data", [b"a\0b", "ab".encode("utf-16-le"), b"\xff\xfea\0b", "a\0b".encode("utf-16")])
def test_a_binary_file_is_refused(data):
    assert "binary" in refusal(data, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "latin-1"])
def test_snippet_encodings(encoding):
    assert TextFile("").read_snippet(decode_snippet("café\n".encode(encoding))).lstrip("\ufeff") == "café\n"


def test_a_utf8_file_tells_a_legacy_snippets_encoding_by_what_it_quotes():
    assert TextFile("x = 'żółć'\n").read_snippet("x = 'żółć'\ny = 'ż'\n".encode("iso8859_2")).endswith("'ż'\n")


def test_a_snippet_that_is_cut_inside_a_character_is_refused():
    with pytest.raises(Refused, match="cannot be told"):
        TextFile("").read_snippet(decode_snippet("é é €".encode()[:-1]))
