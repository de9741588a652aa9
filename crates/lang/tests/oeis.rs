//! The readers of OEIS files, on files as people have them.

use upto_lang::oeis::{read, read_bytes};

#[test]
fn every_spelling_gives_the_same_terms() {
    let files: [&[u8]; 10] = [
        b"-1 5\n0 -7\n1 0\n",
        b"\xef\xbb\xbf# note\r\n\r\n-1\t5\r\n 0  -7 # why\r\n1 0\r\n\r\n",
        b"# Erd\xf6s\r-1 5\r0 -7\r1 0",
        b"%I A000001\n%S A000001 5,\n%T A000001 -7,\n%U A000001 0\n%O A000001 -1,1\n",
        b"login\n2\n\n%I #20\n\n%S 5,-7,\n\n%T 0\n\n%N A000002 halved.\n\n%O -1,1\nfooter",
        b"%S 5,7,0\n%V 5,-7,0\n%O -1",
        br#"{"count": 1, "results": [{"data": "5,-7,0", "offset": "-1,1"}]}"#,
        br#"[{"data": "5, -7, 0", "offset": "-1,1"}]"#,
        br#"{"data": "5,-7,0", "offset": -1}"#,
        "−1\u{a0}5\n0 −7\n1 0".as_bytes(),
    ];
    for file in files {
        let sequence = read_bytes(file).unwrap_or_else(|fault| panic!("{}: {fault}", file.escape_ascii()));
        assert_eq!((sequence.offset, sequence.terms.join(" ")), (-1, "5 -7 0".into()), "{}", file.escape_ascii());
        // No cut may cause a panic, or a sequence without terms.
        assert!((0..file.len()).flat_map(|end| read_bytes(&file[..end])).all(|cut| !cut.terms.is_empty()));
    }
}

#[test]
fn an_a_number_may_have_been_saved_in_another_form() {
    for number in ["45", "45.0", "\"45\"", "\"A000045\""] {
        assert_eq!(read(&format!(r#"{{"number": {number}, "data": "0"}}"#)).unwrap().number, Some(45));
    }
}

#[test]
fn a_fault_has_its_line_and_cause() {
    for (text, expected) in [
        ("1 1\n\n3 2", "line 3: there is a gap"),
        ("1 1\r\n1 1", "line 2: the index 1 is repeated"),
        ("1 1\n0 1", "line 2: the indices must ascend"),
        ("1 1\n2 1 000", "line 2: `2 1 000` is not"),
        ("1 1e5", "line 1: the term `1e5`"),
        ("9223372036854775807 1", "line 1: the index"),
        ("\n<!DOCTYPE html>", "line 2: this is an HTML page"),
        (" \n", "empty"),
        ("# a", "no terms"),
        ("%S 1,\n%U 3", "line 2: the `%T` line is missing"),
        ("%S 1,\n2,\n%T 3", "line 2: `2,` must start"),
        ("%S 1,2,\n%O 1", "line 1: the terms end in a comma"),
        ("%S 1,,2", "line 1: a term is missing"),
        ("%S 1\n%S 2", "line 2: a second `%S`"),
        ("%S A000001 1\n%I A000002", "line 2: A000002 follows A000001"),
        ("%S 1\n%N a\n%O1,2", "line 3"),
        ("%S 1\n%V -2", "do not match"),
        ("```json\n[]\n```", "line 1: invalid JSON"),
        ("null", "no entry"),
        ("[{\"number\": 1},\n{\"number\": 2}]", "line 2: the reply holds 2 entries (A000001, A000002)"),
        ("[{\n\"data\": \"1,x\"}]", "line 2: the term `x`"),
        ("[\n{", "line 2: invalid JSON"),
    ] {
        let fault = read(text).expect_err(text).to_string();
        assert!(fault.contains(expected), "{text:?}: {fault}");
    }
}
