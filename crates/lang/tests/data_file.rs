//! The readers of data files, on files as people have them.

use upto_lang::data_file::{self, Fault, Gaps, Sequence};

fn read(text: &str) -> Result<Sequence, Fault> {
    data_file::read(text, Gaps::Refused)
}

fn read_bytes(bytes: &[u8]) -> Result<Sequence, Fault> {
    data_file::read_bytes(bytes, Gaps::Refused)
}

#[track_caller]
fn assert_reads(texts: &[&str], offset: i64, terms: &str) {
    let is_wrong = |text: &&&str| {
        !read(text)
            .is_ok_and(|found| (found.offset, found.terms.join(" "), found.indices.len()) == (offset, terms.into(), 0))
    };
    let wrong: Vec<_> = texts.iter().filter(is_wrong).map(|text| format!("{text:?}: {:?}", read(text))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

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
        ("1 1\n2 1\n0 1", "line 3: the indices must ascend or descend"),
        ("1 1\n2 1 000", "line 1: `1 1` lacks a column that line 2 has"),
        ("1 1e5", "line 1: the term `1e5` has an exponent"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12", "line 1: this is a Git LFS pointer"),
        ("PK\u{3}\u{4}", "save it as CSV"),
        ("1\n#N/A\n3", "line 2: the term `#N/A`"),
        ("#N/A\n2\n3", "line 1: the term `#N/A`"),
        ("NaN\n2\n3", "line 1: the term `NaN`"),
        ("about 1\n2\n3", "line 1: `about 1` may be a heading"),
        ("1\n2\nabout 3", "line 1: `1` lacks a column that line 3 has"),
        ("n;a(n)\n1;1.597", "line 2: the term `1.597` may be a decimal"),
        ("n;a(n)\n1;1,597", "line 2: `1,597` may be a decimal"),
        ("987, 1,597, 2,584", "line 1: `1,597` may be two numbers"),
        ("987\n1,597\n2,584", "split at its thousands"),
        ("n,a(n)\n1,1\n2,\n3,2", "line 3: `2` lacks a column"),
        ("n,a(n)\n1,\n2,", "line 2: the column of terms is empty"),
        ("n,a(n)\n1,1\n2,1\nTotal,2", "line 4: the index `Total`"),
        ("n,a(n),b(n)\n1,1,2\n2,1,3", "line 2: it is not clear which of the 3 columns"),
        ("n,is_prime(n)\n1,false\n2,true", "line 2: the term `false`"),
        ("n,n/2\n1,'1/2\n2,1", "line 2: the term `1/2`"),
        ("1,2,3,4\n1,1,2,3", "line 1: it is not clear"),
        ("A000045 ,,1,1,2", "line 1: a term is missing"),
        ("A000045 ,about 0,1,1,2", "line 1: the term `about 0`"),
        ("n,name\n1,one\n2,two", "line 2: the term `one`"),
        ("1.60E+04", "has an exponent"),
        ("a(n)\n1\n\"\"\n2", "line 3: a term is missing"),
        ("Primes 2, 3, 5", "line 1: `Primes 2` may end in the first term"),
        ("Primes: 2\n3\n5", "line 1: `Primes: 2` may be a heading"),
        ("Terms: 1, 2,\n3, 5, 8", "line 1: `Terms: 1 2` may be a heading"),
        ("Row 0: 1\nRow 1: 1, 1\nRow 2: 1, 2, 1", "line 1: `Row 0: 1` may be a heading"),
        ("a: 1, 2, 3\nb: 2, 1, 3", "whether `a` or `b` is the index"),
        ("p,n\n2,1\n3,2", "whether `p` or `n` is the index"),
        ("1;1;2;#NV;5", "the term `#NV`"),
        ("1;1;2;####;5", "the term `####`"),
        ("1\n#WERT!\n2", "line 2: the term `#WERT!`"),
        ("oo\n1\n2", "line 1: the term `oo`"),
        ("1 0 0\n1 1 0\n1 2 1", "which of the 3 columns"),
        ("n\\k 0 1 2\n0   1 2 3\n1     5 6", "line 3: spaces seem to stand for an empty cell"),
        ("heap,outcome\n1,N\n2,P", "line 2: the term `N`"),
        ("k,a(k)\n1,\n2,", "line 2: the column of terms is empty"),
        ("n & 2 & 3 \\\\\nroot & sqrt(2) & sqrt(3)", "line 2: the term `sqrt(2)`"),
        ("k,n,\"T(n, k)\"\n0,0,7\n0,1,8", "in their order"),
        ("1,,2", "line 1: a term is missing"),
        ("A000045 ,0,1,1,\nA000032 ,2,1,3,", "line 2: a second sequence"),
        ("[1, 2,\n3", "line 2: the list is not closed"),
        ("[1, 2]\n3, 4", "line 2: `3, 4` follows the end"),
        ("[1, 2, 3]\n[4, 5, 6]", "line 2: these lists are neither"),
        ("[1, 2; 3, 4]", "a comma is missing in `2; 3`"),
        ("[1, [2, 3]]", "`1` stands outside"),
        ("[[1, 2, 3], [4, 5, 6]]", "neither pairs"),
        ("[0, 1, ..., 998, 999]", "the term `...`"),
        ("{1, 2, <<96>>, 99}", "the term `<<96>>`"),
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
        ("```json\n[{\"data\": \"1\"}]\n```", "line 1: invalid JSON"),
        ("null", "no entry"),
        ("[{\"number\": 1},\n{\"number\": 2}]", "line 2: the reply holds 2 entries (A000001, A000002)"),
        ("[{\n\"data\": \"1,x\"}]", "line 2: the term `x`"),
        ("[\n{\"data\"", "line 2: invalid JSON"),
    ] {
        let fault = read_bytes(text.as_bytes()).expect_err(text).to_string();
        assert!(fault.contains(expected), "{text:?}: {fault}");
    }
}

#[test]
fn a_list_without_indices_starts_at_zero() {
    let lists = [
        "5, -7, 0, 1597\n",
        "5,-7,0,1597,",
        "5 -7 0 1597",
        "5;-7;0;1597;;",
        "5, -7, 0, 1597, ...",
        "5, -7, 0,\n1597.",
        "5\r\n-7\r\n\r\n0\r\n1597",
        "Terms of a sequence\n\na(n)\n\"5\"\n\"-7\"\n\"0\"\n\"1,597\"",
        "5,,\n-7,,\n,,\n0,,\n1597,,",
        "# A dump\nA000001 ,5,-7,0,1597,\n",
        "\"A000001 \";5;-7;0;1597;",
        "5.000000e+00\n-7.000000e+00\n0.000000e+00\n1.597000e+03",
        "a(n),status\n5,checked\n-7,\n0,\n1597,new",
        "Terms: 5, -7, 0, 1597",
        "a(n) = 5, -7, 0, 1597",
        "a(n) = 5 -7 0 1597",
        "A000001 5, -7, 0, 1597",
        "c(5, -7, 0, 1597)",
        "A title\n\"\"\na(n)\n5\n-7\n0\n1597\n\"\"",
        "[5, -7, 0, 1597]",
        "```\n[\n  5,\n  -7,\n  0,\n  1597,\n]\n```",
        "? vector(4, n, a(n))\n%12 = [5, -7, 0, 1597]~\n? ",
        "In[1]:= Table[a[n], {n, 1, 4}]\n\nOut[1]= {5, -7, 0, 15\\\n97}",
        ">>> terms\n(5, -7, 0, 1597)",
        "array([   5,   -7,    0, 1597])",
        "[   5.   -7.\n    0. 1597.]",
        "v = [\"5\", \"-7\", \"0\", \"1597\"];",
    ];
    assert_reads(&lists, 0, "5 -7 0 1597");
}

#[test]
fn indices_are_kept_however_the_table_lies() {
    let tables = [
        "3 1597\n2 -7\n1 5",
        "n a(n)\n1 5\n2 -7\n3 1597",
        "n,a(n)\n1,5\n2,-7\n3,1597",
        "1, 5\n2, -7\n3, 1597",
        "1,5,\n2,-7,\n3,1597",
        "sep=;\nTable 1: some terms;\n;\n\"n\";\"a(n)\"\r\n1;5,00\r\n;\r\n2;-7,00\r\n3;1\u{a0}597,00\r\n;\r\n",
        "\tn\ta(n)\n\t1\t5\n\t2\t-7\n\t3\t1,597",
        "n,a(n),note\n1,5,\n2,-7,\"two\nlines, 2\"\n3,\"1,597\",\nSource: a paper,,",
        "a(n),n\n-7,2\n5,1\n1597,3",
        ",n,a\n0,1,5.0\n1,2,-7.0\n2,3,1597.0",
        "n,'5 + n\n1,'5\n2,=\"-7\"\n3,1597",
        "n,1,2,3\na(n),5,-7,1597",
        "a(n),5,-7,1597\nn,1,2,3",
        "n: 1, 2, 3\na(n): 5, -7, 1597",
        "a(k),k\n5,1\n-7,2\n1597,3",
        "size,sources\n1,5\n2,-7\n3,1597",
        "a(1) = 5\na(2) = -7\na(3) = 1597",
        "? for(n = 1, 3, print(n, \" \", a(n)))\n1 5\n2 -7\n3 1597",
        "| n | a(n) |\n|---|---|\n| 1 | 5 |\n| 2 | -7 |\n| 3 | 1597 |",
        "[(1, 5), (2, -7), (3, 1597)]",
        "{{3, 1597}, {2, -7},\n {1, 5}}",
    ];
    assert_reads(&tables, 1, "5 -7 1597");
}

#[test]
fn a_triangle_is_known_by_its_rows_or_its_keyword() {
    let triangles = [
        "1\n1 1\n1 2 1",
        "1,,\n1,1,\n1,2,1",
        "1;\n1, 1;\n1, 2, 1;",
        "[1]\n[1, 1]\n[1, 2, 1]",
        "{{1}, {1, 1}, {1, 2, 1}}",
        "%S A007318 1,1,1,1,2,1\n%K A007318 nonn,tabl,nice",
        r#"{"data": "1,1,1,1,2,1", "keyword": "nonn,tabl"}"#,
    ];
    assert_reads(&triangles, 0, "1 1 1 1 2 1");
    assert!(triangles.iter().all(|text| read(text).unwrap().is_triangle));
    assert!(!read("%S 1,1,1\n%K nonn,tabf").unwrap().is_triangle);
}

#[test]
fn gaps_and_second_indices_are_listed() {
    assert_eq!(data_file::read("2 4\n5 25", Gaps::Allowed).unwrap().indices, [[2], [5]]);
    for table in [
        "n,k,T\n1,0,8\n0,0,7\n1,1,9\n2,0,6",
        "\"T(n,k)\",n,k\n7,0,0\n8,1,0\n9,1,1\n6,2,0",
        "\"T(n, k)\",k,n\n7,0,0\n8,0,1\n9,1,1\n6,0,2",
        "0 0 7\n1 0 8\n1 1 9\n2 0 6",
        "n\\k,0,1\n0,7,\n1,8,9\n2,6,",
        "n\\k  0  1\n  0  7\n  1  8  9\n  2  6",
    ] {
        let found = read(table).unwrap();
        assert_eq!(found.indices, [[0, 0], [1, 0], [1, 1], [2, 0]], "{table}");
        assert_eq!(found.terms.concat(), "7896", "{table}");
    }
}
