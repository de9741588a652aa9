//! Generates `schemas/`, and holds it to the types, the loader, real files and the manual.
//!
//! Only tests compile this, so the program carries no schema library. `just schemas` rewrites the files.

mod spec;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use crate::Report;

// Draft 7 is the newest that editors widely understand.
fn report_schema() -> Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Report>().into()
}

fn spec_schema() -> Value {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(remove_null));
    settings.into_generator().into_root_schema_for::<spec::Spec>().into()
}

/// TOML has no null, so an editor must not offer one for an optional key.
fn remove_null(schema: &mut Schema) {
    for key in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| !(choice.is_null() || choice == "null" || choice["type"] == "null"));
        }
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The path and text of each such file in the folder and below it.
fn files(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push((path.clone(), fs::read_to_string(path).unwrap()));
        }
    }
    found
}

fn validator(schema: Value) -> impl Fn(&Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:upto:schema", schema).unwrap();
    let index = compiler.compile("urn:upto:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).map_err(|error| format!("{error:#}"))
}

fn keys(schema: &Value) -> BTreeSet<&str> {
    schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str)).collect()
}

fn in_backticks(text: &str) -> BTreeSet<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

#[test]
fn the_published_files_are_current() {
    for (name, schema) in [("report", report_schema()), ("spec", spec_schema())] {
        let path = in_repository(&format!("schemas/{name}.schema.json"));
        if env::var_os("UPTO_WRITE_SCHEMAS").is_some() {
            fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let published: Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
        assert!(published == schema, "schemas/{name}.schema.json is out of date: run `just schemas`");
    }
}

#[test]
fn real_reports_are_valid_as_stored_and_as_written_today() {
    let validate = validator(report_schema());
    let reports = files(&in_repository("reports/records"), "json");
    assert!(!reports.is_empty());
    for (path, text) in reports {
        let rewritten = json!(serde_json::from_str::<Report>(&text).unwrap());
        assert_eq!(validate(&serde_json::from_str(&text).unwrap()), Ok(()), "{path:?}");
        assert_eq!(validate(&rewritten), Ok(()), "{path:?}");
    }
}

#[test]
fn damaged_reports_are_invalid() {
    let validate = validator(report_schema());
    let sound: Value = serde_json::from_str(include_str!("../../tests/example.json")).unwrap();
    assert_eq!(validate(&sound), Ok(()));
    for (place, value) in [
        ("/format", json!(2)),
        ("/spec", json!({})),
        ("/claims/0/verdict", json!("likely")),
        ("/claims/0/verified_up_to", json!(2)),
    ] {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(validate(&damaged).is_err(), "{place}");
    }
}

#[test]
fn real_specs_are_valid() {
    let validate = validator(spec_schema());
    for folder in ["conjectures", "bench/specs", "crates/cli/tests/cases/language"] {
        let specs = files(&in_repository(folder), "toml");
        assert!(!specs.is_empty(), "{folder}");
        for (path, text) in specs {
            assert_eq!(validate(&toml::from_str(&text).unwrap()), Ok(()), "{path:?}");
        }
    }
}

#[test]
fn specs_of_the_wrong_shape_fail_the_schema_and_the_loader() {
    let validate = validator(spec_schema());
    for text in [
        "titel = 'x'",
        "format = 2",
        "claim.c = { for = 'n >= 0' }",
        "claim.c = { for = 'n >= 0', holds = 'n >= 0', bound = -1 }",
        "game.g = { octal = 0.77 }",
        "data.d = { terms = [1.5] }",
        "data.d = { terms = [1], layout = 'square' }",
    ] {
        assert!(validate(&toml::from_str(text).unwrap()).is_err(), "{text}");
        assert!(upto_lang::load(text, &Default::default()).is_err(), "{text}");
    }
}

#[test]
fn the_spec_schema_offers_exactly_the_words_that_the_loader_lists() {
    let complaint = |text: &str, lead: &str| {
        let message = upto_lang::load(text, &Default::default()).err().unwrap().render("spec.toml");
        message.split_once(lead).unwrap().1.lines().next().unwrap().to_owned()
    };
    let schema = spec_schema();
    let tables = &schema["definitions"];
    for (header, table) in
        [("", &schema), ("[game.g]", &tables["Game"]), ("[data.d]", &tables["Data"]), ("[claim.c]", &tables["Claim"])]
    {
        let listed = complaint(&format!("{header}\nzzzzzz = 1"), "the keys here are");
        assert_eq!(keys(table), in_backticks(&listed), "{header}");
    }
    let layouts = tables["Data"]["properties"]["layout"]["enum"].as_array().unwrap();
    let listed = complaint("data.d = { terms = [1], layout = 'zzzzzz' }", "the layouts are");
    assert_eq!(layouts.iter().filter_map(Value::as_str).collect::<BTreeSet<_>>(), in_backticks(&listed));
}

#[test]
fn the_manual_has_a_row_for_each_field_and_value_of_a_report() {
    let manual = fs::read_to_string(in_repository("docs/reports.md")).unwrap();
    let schema = report_schema();
    let types = schema["definitions"].as_object().unwrap().iter().map(|(name, shape)| (name.as_str(), shape));
    for (name, shape) in types.chain([("Report", &schema)]) {
        let section =
            manual.split("\n#").find(|section| section.lines().next().unwrap().contains(&format!("`{name}`")));
        let section = section.unwrap_or_else(|| panic!("docs/reports.md has no heading for `{name}`"));
        let documented: BTreeSet<_> =
            section.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next()).flat_map(in_backticks).collect();
        let mut expected = keys(shape);
        let variants = shape["oneOf"].as_array().into_iter().flatten();
        expected.extend(variants.filter_map(|value| {
            [value, &value["properties"]["limit"], &value["properties"]["kind"]]
                .into_iter()
                .find_map(|tag| tag["const"].as_str())
        }));
        assert_eq!(documented, expected, "the table of `{name}` in docs/reports.md");
    }
}
