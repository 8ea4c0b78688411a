//! The variables of an equation get other names.

use brittle_base::draw::Draws;

use super::{Paper, Params, TextCondition, TextPerturbation, guard, words};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

const VARIABLES: [char; 3] = ['x', 'y', 'z'];
const WORDS: &str = "by my any why way day say may pay buy try you yes yet six box max tax mix exp";
const PREFIXED: [&str; 7] = ["ax", "intercept", "coordinate", "value", "ray", "score", "direction"];

/// With one of these, x and y are the axes, and other letters would not say which is which.
const GEOMETRY: &str = "slope,gradient,graph,graphed,line,lines,curve,parabola,point,points,plane,axis,quadrant,\
    intercept,coordinates,ordered pair,horizontal,vertical,domain,range,function of";

pub(super) static SYMBOLS: TextPerturbation = TextPerturbation {
    id: "symbols",
    label: "Renamed symbols",
    help: "Renames x, y and z, in the question and the options alike.",
    applies_to: "It needs questions in English with equations in x, y or z, with no other reading of those letters.",
    paper: Some(Paper { title: "GSM-Symbolic", url: "https://arxiv.org/abs/2410.05229" }),
    conditions: &[TextCondition {
        id: "renamed",
        label: "Variables renamed",
        action: "Renaming the variables",
    }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, _: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::unlabelled(item)?;
    guard::free_wording(item)?;
    guard::english(item)?;
    guard::no_code(item)?;
    if !item.question.contains('=') {
        return Err(LeftOut::NoVariables);
    }
    let all = format!("{} {}", item.question, item.options.join(" "));
    let runs = || all.split(|c: char| !c.is_alphabetic());
    // In "xy" or "dx" a variable is not alone, and in "x-axis" or "3 x 4" it is none.
    let is_product =
        |run: &str| (2..=3).contains(&run.len()) && run.contains(VARIABLES) && !words::is_among(run, WORDS);
    let chars: Vec<char> = all.chars().filter(|c| !c.is_whitespace()).collect();
    let is_operand = |c: char| c.is_ascii_digit() || c.is_uppercase();
    let is_times = |three: &[char]| {
        let ends_operand = is_operand(three[0]) || three[0] == ')';
        three[1] == 'x'
            && (three[2].is_ascii_digit() || ends_operand && (is_operand(three[2]) || three[2] == '('))
    };
    let is_prefix =
        VARIABLES.iter().any(|name| PREFIXED.iter().any(|word| all.contains(&format!("{name}-{word}"))));
    let is_tuple = |option: &String| option.starts_with('(') && option.contains(',');
    let has_axes = guard::mentions(&guard::spaced_words(&all), GEOMETRY) || item.options.iter().any(is_tuple);
    // In "mass x acceleration" no sign or digit ever stands beside the x.
    let is_sign = |c: char| c.is_ascii_digit() || "=+-−*/^()[]<>".contains(c);
    let is_in_formula = |pair: &[char]| {
        VARIABLES.contains(&pair[0]) && is_sign(pair[1]) || is_sign(pair[0]) && VARIABLES.contains(&pair[1])
    };
    if !chars.windows(2).any(is_in_formula)
        || is_prefix
        || has_axes
        || runs().any(is_product)
        || chars.windows(3).any(is_times)
    {
        return Err(LeftOut::NoVariables);
    }
    let unused: Vec<char> =
        "bcjkpqruvw".chars().filter(|&name| runs().all(|run| run.chars().ne([name]))).collect();
    if unused.len() < VARIABLES.len() {
        return Err(LeftOut::NoVariables);
    }
    let names = draws.sample(unused, VARIABLES.len());
    let rename = |text: &String| -> String {
        let chars: Vec<char> = text.chars().collect();
        let renamed = |run: &[char]| match VARIABLES.iter().position(|name| run == [*name]) {
            Some(index) => vec![names[index]],
            None => run.to_vec(),
        };
        chars.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic()).flat_map(renamed).collect()
    };
    let (question, options): (_, Vec<_>) =
        (rename(&item.question), item.options.iter().map(rename).collect());
    // Only a choice's options are sure to mean the question's variables.
    if question == item.question || !item.form.is_choice() && options != item.options {
        return Err(LeftOut::NoVariables);
    }
    Ok(vec![Query { question, options, ..Query::from(item) }])
}
