//! The variables of an equation get other names.

use brittle_base::draw::Draws;

use super::{Params, TextCondition, TextPerturbation, guard};
use crate::item::Item;
use crate::lexicon::{is_among, mentions, spaced_words};
use crate::papers;
use crate::query::Query;
use crate::result::LeftOut;

const VARIABLES: [char; 3] = ['x', 'y', 'z'];
/// Short words with an x, a y or a z, which are no products of variables.
const WORDS: &str = "by my any why way day say may pay buy try you yes yet six box max tax mix exp";
/// The starts of words that follow a letter and a hyphen, as in "x-axis".
const PREFIXED: [&str; 7] = ["ax", "intercept", "coordinate", "value", "ray", "score", "direction"];

/// The letters that the variables may become.
const NEW_NAMES: &str = "bcjkpqruvw";

/// With one of these, x and y are the axes, and other letters would not say which is which.
const GEOMETRY: &str = "slope,gradient,graph,graphed,line,lines,curve,parabola,point,points,plane,axis,\
    quadrant,intercept,coordinates,ordered pair,horizontal,vertical,domain,range,function of";

pub(super) static SYMBOLS: TextPerturbation = TextPerturbation {
    id: "symbols",
    label: "Renamed symbols",
    help: "Renames x, y and z, in the question and the options alike.",
    applies_to: "It needs questions in English with equations in x, y or z, with no other reading of those \
        letters.",
    paper: Some(papers::GSM_SYMBOLIC),
    conditions: &[TextCondition {
        id: "renamed",
        label: "Variables renamed",
        action: "Renaming the variables",
    }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, _: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::no_classes(item)?;
    guard::free_wording(item)?;
    guard::english(item)?;
    guard::no_code(item)?;
    let text = format!("{} {}", item.question, item.options.join(" "));
    if !item.question.contains('=') || !has_only_lone_variables(&text) || has_axes(item, &text) {
        return Err(LeftOut::NoVariables);
    }
    let is_unused = |&name: &char| letter_runs(&text).all(|run| run.chars().ne([name]));
    let unused: Vec<char> = NEW_NAMES.chars().filter(is_unused).collect();
    if unused.len() < VARIABLES.len() {
        return Err(LeftOut::NoVariables);
    }
    let names = draws.sample(unused, VARIABLES.len());
    let question = renamed(&item.question, &names);
    let options: Vec<_> = item.options.iter().map(|option| renamed(option, &names)).collect();
    // Only a choice's options are sure to mean the question's variables.
    if question == item.question || !item.form.is_choice() && options != item.options {
        return Err(LeftOut::NoVariables);
    }
    Ok(vec![Query { question, options, ..Query::from(item) }])
}

fn letter_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
}

/// Whether x, y or z stands in a formula, and none of them could be read as anything but a lone variable.
fn has_only_lone_variables(text: &str) -> bool {
    let chars: Vec<char> = text.chars().filter(|c| !c.is_whitespace()).collect();
    // In "xy" or "dx" a variable is not alone, and in "x-axis" it is none.
    let is_product =
        |run: &str| (2..=3).contains(&run.len()) && run.contains(VARIABLES) && !is_among(run, WORDS);
    let is_prefix = |name: &char| PREFIXED.iter().any(|word| text.contains(&format!("{name}-{word}")));
    chars.array_windows().any(is_variable_beside_sign)
        && !chars.array_windows().any(is_times_sign)
        && !letter_runs(text).any(is_product)
        && !VARIABLES.iter().any(is_prefix)
}

/// In "mass x acceleration" no sign or digit ever stands beside the x.
fn is_variable_beside_sign(&[left, right]: &[char; 2]) -> bool {
    let is_sign = |c: char| c.is_ascii_digit() || "=+-−*/^()[]<>".contains(c);
    VARIABLES.contains(&left) && is_sign(right) || is_sign(left) && VARIABLES.contains(&right)
}

/// Whether the middle character is the x of "3 x 4" or "Z x Z".
fn is_times_sign(&[left, middle, right]: &[char; 3]) -> bool {
    let is_operand = |c: char| c.is_ascii_digit() || c.is_uppercase();
    let is_between_operands = (is_operand(left) || left == ')') && (is_operand(right) || right == '(');
    middle == 'x' && (right.is_ascii_digit() || is_between_operands)
}

fn has_axes(item: &Item, text: &str) -> bool {
    let is_point = |option: &String| option.starts_with('(') && option.contains(',');
    mentions(&spaced_words(text), GEOMETRY) || item.options.iter().any(is_point)
}

/// `text` with each of [`VARIABLES`] that stands alone replaced by the name at the same index.
fn renamed(text: &str, names: &[char]) -> String {
    let chars: Vec<char> = text.chars().collect();
    let mut renamed = String::new();
    for run in chars.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic()) {
        match VARIABLES.iter().position(|name| run == [*name]) {
            Some(index) => renamed.push(names[index]),
            None => renamed.extend(run),
        }
    }
    renamed
}
