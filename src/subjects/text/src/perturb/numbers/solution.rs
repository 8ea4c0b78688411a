//! The calculator annotations of a worked solution, such as `<<48/2=24>>`.

use super::ratio::Ratio;
use super::stated::numerals;
use crate::written::MARK;

/// These bound the work and the depth of recursion.
const MAX_STEPS: usize = 16;
const MAX_STEP_BYTES: usize = 120;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(Ratio),
    Sign(char),
}

/// One annotation, whose arithmetic is right.
pub(super) struct Calculation {
    tokens: Vec<Token>,
    /// The result of each operation, and last that of the whole.
    pub trace: Vec<Ratio>,
    pub result: Ratio,
}

/// The calculations, unless one is unreadable or wrong, or a line calculates without an annotation.
pub(super) fn read(worked: &str) -> Option<Vec<Calculation>> {
    let working = worked.split_once(MARK)?.0;
    if working.lines().any(|line| line.contains('=') && !line.contains("<<")) {
        return None;
    }
    let annotations = working.split("<<").skip(1).take(MAX_STEPS + 1);
    let mut steps: Vec<_> =
        annotations.map(|opened| Calculation::read(opened.split_once(">>")?.0)).collect::<Option<_>>()?;
    let is_short = steps.len() <= MAX_STEPS;
    // `<<6=6>>` only repeats a number.
    steps.retain(|step| step.tokens.len() > 1);
    is_short.then_some(steps)
}

impl Calculation {
    fn read(annotation: &str) -> Option<Self> {
        let (left, right) = annotation.split_once('=').filter(|_| annotation.len() <= MAX_STEP_BYTES)?;
        let signs = |text: &str| text.chars().filter(|&c| c != ' ').map(Token::Sign).collect::<Vec<_>>();
        let mut tokens = Vec::new();
        let mut end = 0;
        for span in numerals(left) {
            tokens.extend(signs(&left[end..span.start]));
            end = span.end;
            tokens.push(Token::Number(Ratio::parse(&left[span])?));
        }
        tokens.extend(signs(&left[end..]));
        let mut step = Self { tokens, trace: Vec::new(), result: Ratio::parse(right.trim())? };
        step.trace = step.evaluate(Some)?;
        (step.trace.last() == Some(&step.result)).then_some(step)
    }

    /// The numbers that it starts from.
    pub fn operands(&self) -> impl Iterator<Item = Ratio> {
        self.tokens.iter().filter_map(|token| if let Token::Number(n) = token { Some(*n) } else { None })
    }

    /// Its trace with each operand replaced.
    pub fn evaluate(&self, replace: impl Fn(Ratio) -> Option<Ratio>) -> Option<Vec<Ratio>> {
        let replaced = |token: &Token| match *token {
            Token::Number(number) => replace(number).map(Token::Number),
            sign => Some(sign),
        };
        let tokens: Vec<Token> = self.tokens.iter().map(replaced).collect::<Option<_>>()?;
        let mut unread = &tokens[..];
        let mut trace = Vec::new();
        let result = expression(&mut unread, 0, &mut trace)?;
        trace.push(result);
        unread.is_empty().then_some(trace)
    }
}

/// Consumes a sum at precedence 0, a product at 1, and a number or a bracket at 2.
fn expression(unread: &mut &[Token], precedence: usize, trace: &mut Vec<Ratio>) -> Option<Ratio> {
    let Some(operators) = ["+-", "*/"].get(precedence) else {
        return match *unread.split_off_first()? {
            Token::Number(number) => Some(number),
            Token::Sign('(') => {
                expression(unread, 0, trace).filter(|_| unread.split_off_first() == Some(&Token::Sign(')')))
            }
            Token::Sign(_) => None,
        };
    };
    let mut value = expression(unread, precedence + 1, trace)?;
    while let [Token::Sign(operator), after @ ..] = *unread
        && operators.contains(*operator)
    {
        *unread = after;
        value = value.apply(*operator, expression(unread, precedence + 1, trace)?)?;
        trace.push(value);
    }
    Some(value)
}
