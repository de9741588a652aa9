//! A certificate in sentences, as lemmas and steps. Expressions stand between backticks.

use super::{Assignment, Certificate, Citation, Hint, Lemma, Loop, Part, Recurrence, Sort, Statement, Variables};
use crate::{Method, Proof};

/// One lemma or loop.
pub struct Passage {
    /// Such as `Lemma 2`.
    pub name: String,
    /// What it says.
    pub statement: String,
    /// How it is shown, a sentence each.
    pub steps: Vec<String>,
}

impl Proof {
    /// The lemmas and steps of a proof by induction; none for any other.
    #[doc(hidden)]
    pub fn passages(&self) -> Vec<Passage> {
        let certificate = self.certificate.as_ref().filter(|_| self.method == Method::Induction.name());
        let certificate = certificate.and_then(|value| <Certificate as serde::Deserialize>::deserialize(value).ok());
        certificate.map(|certificate| certificate.passages()).unwrap_or_default()
    }
}

impl Certificate {
    /// In the order of the argument.
    pub fn passages(&self) -> Vec<Passage> {
        let mut passages: Vec<_> = self.recurrences.iter().map(Recurrence::passage).collect();
        for part in &self.parts {
            match part {
                Part::Lemmas(group) => passages.extend(group.iter().map(|lemma| lemma.passage(group))),
                Part::Loop(summary) => passages.push(summary.passage()),
                Part::Cited(citation) => passages.push(citation.passage()),
            }
        }
        passages
    }
}

impl Recurrence {
    fn passage(&self) -> Passage {
        let Self { function, from, coefficients } = self;
        let term = |(back, coefficient): (i64, &u8)| match coefficient {
            0 => None,
            1 => Some(format!("{function}(n - {back})")),
            _ => Some(format!("{coefficient}*{function}(n - {back})")),
        };
        let sum: Vec<_> = (1..).zip(coefficients).filter_map(term).collect();
        let least = i64::from(*from) + coefficients.len() as i64;
        Passage {
            name: "Recurrence".into(),
            statement: format!("For `n >= {least}`: `{function}(n) == {}`.", sum.join(" + ")),
            steps: vec!["Unfold the definition, and compute the first terms.".into()],
        }
    }
}

impl Statement {
    /// Such as ``For `n >= 0`: `f(n) <= n` ``.
    pub fn in_words(&self) -> String {
        match self {
            Self::Claim { claim, statement } => format!("The claim `{claim}`: `{statement}`"),
            Self::Guess { variables, r#where, holds } => format!("{}: `{holds}`", for_all(variables, r#where)),
        }
    }
}

impl Lemma {
    fn passage(&self, group: &[Self]) -> Passage {
        let mut steps = Vec::new();
        if !self.measure.is_empty() {
            let others: Vec<_> =
                group.iter().filter(|other| other.name != self.name).map(|other| &*other.name).collect();
            let company =
                if others.is_empty() { String::new() } else { format!(", together with {}", others.join(", ")) };
            steps.push(format!("Induction on `{}`{company}.", tuple(&self.measure)));
        }
        if let Some(base) = &self.base {
            let sides: Vec<_> =
                base.iter().map(|(name, [low, high])| format!(" for `{name} in {low}..{high}`")).collect();
            steps.push(format!("Compute it{}. At any other point:", sides.concat()));
        }
        steps.extend(argument(&self.step, |name| group.iter().any(|lemma| lemma.name == name)));
        Passage { name: self.name.clone(), statement: self.says.in_words() + ".", steps }
    }
}

impl Loop {
    fn passage(&self) -> Passage {
        let Self { name, fixed, r#where, start, r#while, next, invariant, measure, at_start, step, .. } = self;
        let statement = format!(
            "{}: start at {}, and while `{while}` go on to {}. This ends, and throughout `{invariant}`.",
            for_all(fixed, r#where),
            assigned(start),
            assigned(next),
        );
        let mut steps = vec!["The invariant holds at the start:".into()];
        steps.extend(argument(at_start, |_| false));
        steps.push(format!("Each turn keeps it, and lowers `{}`:", tuple(measure)));
        steps.extend(argument(step, |_| false));
        Passage { name: name.clone(), statement, steps }
    }
}

impl Citation {
    fn passage(&self) -> Passage {
        let says = Statement::Claim { claim: self.claim.clone(), statement: self.statement.clone() };
        let steps = vec![format!("By {}. {}", self.proof.method, self.proof.summary)];
        Passage { name: self.name.clone(), statement: says.in_words() + ".", steps }
    }
}

impl Hint {
    /// One sentence.
    pub fn in_words(&self) -> String {
        match self {
            Self::Unfold { unfold } => format!("Unfold `{unfold}`."),
            Self::Apply { apply, at, giving } => {
                let place = if at.is_empty() { String::new() } else { format!(" at {}", assigned(at)) };
                let end =
                    if giving.is_empty() { String::new() } else { format!(", and call its end `{}`", tuple(giving)) };
                format!("Use {apply}{place}{end}.")
            }
            Self::Take { take, of } => format!("Take the index `{take}` of `{of}`."),
            Self::Multiply { multiply: [left, right] } => format!("Use the sign of `({left})*({right})`."),
            Self::Residues { residues, modulo } => format!("Use the period of `{residues}` modulo {modulo}."),
        }
    }
}

fn argument(hints: &[Hint], is_hypothesis: impl Fn(&str) -> bool) -> Vec<String> {
    let sentence = |hint: &Hint| match hint {
        Hint::Apply { apply, .. } if is_hypothesis(apply) => format!("{} (By induction.)", hint.in_words()),
        _ => hint.in_words(),
    };
    hints.iter().map(sentence).chain(["The rest is linear arithmetic.".into()]).collect()
}

fn for_all(variables: &Variables, condition: &str) -> String {
    let of_sort = |sort, noun| {
        let names: Vec<_> =
            variables.iter().filter(|(_, own)| **own == sort).map(|(name, _)| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| format!("{noun} {}", names.join(", ")))
    };
    let ranges: Vec<_> =
        of_sort(Sort::Integer, "integers").into_iter().chain(of_sort(Sort::Truth, "truth values")).collect();
    let condition = if condition == "true" { String::new() } else { format!(", where `{condition}`") };
    if ranges.is_empty() {
        format!("Always{condition}")
    } else {
        format!("For all {}{condition}", ranges.join(" and "))
    }
}

fn assigned(values: &Assignment) -> String {
    values.iter().map(|(name, value)| format!("`{name} = {value}`")).collect::<Vec<_>>().join(", ")
}

fn tuple(parts: &[String]) -> String {
    if let [only] = parts { only.clone() } else { format!("({})", parts.join(", ")) }
}
