//! Faults in a `tokenizer.json` that the `tokenizers` crate does not look for, and panics on.

use serde_json::Value;
use tokenizers::normalizers::Precompiled;

/// What is wrong with the content of a `tokenizer.json`.
pub(super) fn description(description: &Value) -> Result<(), String> {
    let mut templates = 0;
    for (part, sequence_key) in [
        ("normalizer", "normalizers"),
        ("pre_tokenizer", "pretokenizers"),
        ("post_processor", "processors"),
        ("decoder", "decoders"),
    ] {
        // A step may be a sequence, which lists further steps.
        let mut steps = if description[part].is_null() { Vec::new() } else { vec![&description[part]] };
        while let Some(step) = steps.pop() {
            steps.extend(step[sequence_key].as_array().into_iter().flatten());
            templates += usize::from(step.get("special_tokens").is_some());
            if !is_sound(step) || templates > 1 {
                return Err(format!("its {part} is damaged"));
            }
        }
    }
    model(&description["model"])
}

/// Whether a step avoids the values that make its kind panic.
fn is_sound(step: &Value) -> bool {
    match step["type"].as_str() {
        _ if step.get("special_tokens").is_some() => is_sound_template(step),
        Some("Precompiled") => {
            step["precompiled_charsmap"].is_string()
                && serde_json::from_str::<Precompiled>(&step.to_string()).is_ok()
        }
        Some("FixedLength") => step["length"] != 0,
        Some("Replace") => step["pattern"]["String"] != "",
        Some("Prepend") => step["prepend"] != "",
        Some("Strip") => step["stop"].as_u64().is_none_or(|count| count == 0),
        _ => step.is_object(),
    }
}

/// Whether each special token of a template is declared, and a single text is not taken for two.
fn is_sound_template(template: &Value) -> bool {
    let pieces = |key: &str| template[key].as_array().into_iter().flatten();
    let is_declared = |piece: &Value| {
        piece.get("SpecialToken").is_none_or(|token| {
            let declared = &template["special_tokens"][token["id"].as_str().unwrap_or_default()];
            let count = |key: &str| declared[key].as_array().map(Vec::len);
            count("ids").is_some() && count("ids") == count("tokens")
        })
    };
    let texts = |key: &str| pieces(key).filter_map(|piece| piece.get("Sequence")).collect::<Vec<_>>();
    pieces("single").chain(pieces("pair")).all(is_declared)
        && matches!(texts("single")[..], [text] if text["id"] == "A")
}

fn model(model: &Value) -> Result<(), String> {
    if model["dropout"].as_f64().is_some_and(|share| share > 0.0) {
        return Err("it splits words at random (dropout), so no score could be repeated".into());
    }
    let prefix = model["continuing_subword_prefix"].as_str().unwrap_or_default();
    let gives_a_token = |merge: &Value| {
        let parts =
            merge.as_str().map_or(merge[0].as_str().zip(merge[1].as_str()), |line| line.split_once(' '));
        let merged = parts.and_then(|(first, second)| Some([first, second.strip_prefix(prefix)?].concat()));
        merged.is_some_and(|token| model["vocab"].get(token).is_some())
    };
    match model["merges"].as_array().into_iter().flatten().position(|merge| !gives_a_token(merge)) {
        Some(index) => Err(format!("merge {} gives no token of its vocabulary", index + 1)),
        None => Ok(()),
    }
}
