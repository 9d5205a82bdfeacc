//! Damaged rows of each table.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::tables::Kind;
use super::{Row, TABLES, Table};
use crate::model::mutate;

fn sample(table: &Table) -> Value {
    let value = |kind| match kind {
        Kind::Id | Kind::Link(_) | Kind::Number | Kind::Time => json!(7),
        Kind::Flag => json!(true),
        Kind::Hash | Kind::Bytes => json!("ab".repeat(32)),
        Kind::Name(names) => json!(names[0]),
        Kind::AgentName => json!(crate::agents::ALL[0].name()),
        Kind::Text => json!("Figs like sun."),
        Kind::Refs => json!("s1 r2 s3:4-5"),
        Kind::Counts => json!("sources=1 records=2"),
    };
    let fields = table.columns.iter().map(|column| (column.field(), value(column.kind)));
    fields.chain([("type", table.noun.into())]).collect()
}

fn read(line: &Value) -> Option<Row> {
    let (_, table) = Table::called(line["type"].as_str()?)?;
    Row::from_json(table, line.as_object()?).ok()
}

fn line() -> impl Strategy<Value = Value> {
    let samples: Vec<Value> = TABLES.iter().map(sample).collect();
    assert!(samples.iter().all(|sample| read(sample).is_some()));
    let parsed = |text: String| serde_json::from_str(&text).unwrap_or(Value::Null);
    prop_oneof![mutate::text(&samples).prop_map(parsed), mutate::json(samples)]
}

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn an_accepted_row_reads_back_as_written(line in line()) {
        if let Some(written) = read(&line).map(Row::into_json) {
            prop_assert_eq!(read(&written).map(Row::into_json), Some(written));
        }
    }
}
