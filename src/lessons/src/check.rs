//! One comparison in a lesson's claim, such as `/conditions/1/delta > 0.2`.

use brittle_base::format::{quote, significant};
use serde::Serialize;
use serde_json::Value;

type Relation = fn(&f64, &f64) -> bool;

const RELATIONS: [(&str, Relation); 5] =
    [("<", f64::lt), ("<=", f64::le), ("=", f64::eq), (">=", f64::ge), (">", f64::gt)];

/// Two sides and a relation. A side is a number, `true`, `false`, or a JSON pointer to one in a report.
pub struct Check<'a> {
    sides: [&'a str; 2],
    relation: (&'static str, Relation),
}

/// What a report says to a check.
#[derive(Debug, PartialEq, Serialize)]
pub struct CheckOutcome {
    /// As it was written.
    pub check: String,
    /// Never, if the report lacks one of its values.
    pub holds: bool,
    /// The same with the report's values.
    pub found: String,
}

fn value(side: &str, report: &Value) -> Option<Value> {
    let value =
        if side.starts_with('/') { report.pointer(side).cloned() } else { serde_json::from_str(side).ok() };
    value.filter(|own| own.is_number() || own.is_boolean())
}

impl<'a> Check<'a> {
    /// With spaces between its three parts.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let parsed = || {
            let [left, sign, right] = Vec::from_iter(text.split_whitespace())[..] else { return None };
            let relation = RELATIONS.into_iter().find(|own| own.0 == sign)?;
            (left.starts_with('/') && (right.starts_with('/') || value(right, &Value::Null).is_some()))
                .then_some(Self { sides: [left, right], relation })
        };
        parsed().ok_or_else(|| format!("Write the check {} as “/conditions/1/delta > 0.2” is.", quote(text)))
    }

    /// Judges a JSON report.
    pub fn on(&self, report: &Value) -> CheckOutcome {
        let (values, (sign, relation)) = (self.sides.map(|side| value(side, report)), self.relation);
        let [left, right] = values
            .each_ref()
            .map(|own| own.as_ref().and_then(|own| own.as_f64().or(own.as_bool().map(f64::from))));
        let said = values.map(|own| match own {
            None => "(not in the report)".into(),
            Some(own) => own.as_f64().map_or(own.to_string(), significant),
        });
        CheckOutcome {
            check: self.sides.join(&format!(" {sign} ")),
            holds: left.zip(right).is_some_and(|(left, right)| relation(&left, &right)),
            found: said.join(&format!(" {sign} ")),
        }
    }
}
