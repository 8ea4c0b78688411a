//! A damaged tokenizer or a runaway chat template ends in a message.

use brittle_base::model::{TOKENIZER, TOKENIZER_CONFIG};
use brittle_engine::files::Folder;
use brittle_engine::tokenizer::Tokenizer;
use brittle_text::query::Request;
use pollster::block_on;
use serde_json::{Value, json};

use super::settings::laid_over;

fn tokenizer(files: Value) -> brittle_engine::Result<Tokenizer> {
    let folder = laid_over("tiny-llama", &files);
    block_on(Tokenizer::load(&Folder(folder.path().into())))
}

#[test]
fn what_the_tokenizers_crate_would_panic_on_is_refused() {
    let [start, first, second] = [("SpecialToken", "<s>"), ("Sequence", "A"), ("Sequence", "B")]
        .map(|(kind, id)| json!({kind: {"id": id, "type_id": 0}}));
    let template = |single: Value, pair: Value| {
        json!({
            "type": "TemplateProcessing", "single": single, "pair": pair, "special_tokens": {},
        })
    };
    let undeclared = template(json!([start, first]), json!([first, second]));
    let vocab = json!({"a": 0, "b": 1});
    for (part, content) in [
        ("post_processor", undeclared.clone()),
        ("post_processor", json!({"type": "Sequence", "processors": [undeclared]})),
        ("post_processor", template(json!([first]), json!([start, first, second]))),
        ("post_processor", template(json!([second]), json!([first, second]))),
        ("normalizer", json!({"type": "Precompiled", "precompiled_charsmap": null})),
        ("normalizer", json!({"type": "Precompiled", "precompiled_charsmap": "!"})),
        ("pre_tokenizer", json!({"type": "FixedLength", "length": 0})),
        ("decoder", json!(7)),
        ("model", json!({"type": "BPE", "vocab": vocab, "merges": ["a b"]})),
        (
            "model",
            json!({"type": "BPE", "vocab": vocab, "merges": [["a", "b"]], "continuing_subword_prefix": "##"}),
        ),
        ("model", json!({"type": "BPE", "vocab": vocab, "merges": [], "dropout": 0.1})),
    ] {
        let error = tokenizer(json!({TOKENIZER: {part: content}})).err().expect("the tokenizer loaded");
        assert!(error.to_string().contains(TOKENIZER), "{content}: {error}");
    }
}

#[test]
fn a_chat_template_is_bounded_in_steps_depth_memory_and_size() {
    let repeated = |step: &str| {
        format!(
            "{{% set ns = namespace(s='ab') %}}{{% for i in range(60) %}}{step}{{% endfor %}}{{{{ ns.s }}}}"
        )
    };
    let nested = |count| format!("{{% for a in range({count}) %}}").repeat(5) + &"{% endfor %}".repeat(5);
    for (template, expected) in [
        (nested(99_999), "memory"),
        ("{% for a in 'abcdefghij' %}".repeat(9) + &"{% endfor %}".repeat(9), "fuel"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}".into(), "recursion"),
        (repeated("{% set ns.s = ns.s ~ ns.s %}"), "memory"),
        (repeated("{% set ns.s = ns.s + ns.s %}"), "memory"),
        (repeated("{% set s %}{{ ns.s }}{{ ns.s }}{% endset %}{% set ns.s = s %}"), "memory"),
        (repeated("{% set ns.s = ns.s | replace('', ns.s) %}"), "memory"),
        (repeated("{% set ns.s = ns.s.join(ns.s) %}"), "memory"),
        (repeated("{% set ns.s = [ns.s, ns.s] %}"), "too"),
        (repeated("{% set ns.s = ns %}"), "too deep"),
        ("{{ 'a' | indent(9999999999, true) }}".into(), "memory"),
        ("{{ 'a' * 99999999 }}".into(), "multiplies"),
        ("{{ 'a'.count('') }}".into(), "counts nothing"),
        (format!("{{{{ a{} }}}}", "+a".repeat(200_000)), "too long"),
        (format!("{{{{ a{} }}}}", "+a".repeat(20_000)), "too long"),
        (format!("{{% if a %}}{}{{% endif %}}", "{% elif a %}".repeat(5000)), "too long"),
    ] {
        let tokenizer = tokenizer(json!({TOKENIZER_CONFIG: {"chat_template": template}})).unwrap();
        let error = tokenizer.as_chat(&Request::default()).unwrap_err().to_string();
        assert!(error.contains("chat template") && error.contains(expected), "{template:.200}: {error}");
    }
}

#[test]
fn the_bounds_leave_room_for_a_long_message() {
    let request = Request { prompt: "word ".repeat(100_000), ..Request::default() };
    assert!(tokenizer(json!({})).unwrap().as_chat(&request).unwrap().prompt.contains(request.prompt.trim()));
}
