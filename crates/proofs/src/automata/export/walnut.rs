//! A script in which Walnut makes every automaton of a proof again, and decides each statement that the proof rests on.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use upto_lang::{Claim, Program};
use upto_limits::Meter;
use upto_solver::automata::formula::{Finding, Form, Formula, GivenAutomaton};
use upto_solver::automata::{Logic, Numeration, Sign, Table, Track};

use super::{Exported, column, live_edges};
use crate::automata::check::{Prepared, recheck_with};
use crate::automata::{Certificate, Failure};

/// A longer formula is given a name.
const LONGEST_PART: usize = 100;

/// Walnut takes the arguments of a `def` in alphabetical order, which is then that of the tracks.
fn variable(track: Track) -> String {
    let digits = track.0.to_string();
    format!("{}{digits}", char::from(b'a' + digits.len() as u8 - 1))
}

fn variables(tracks: impl IntoIterator<Item = Track>) -> String {
    tracks.into_iter().map(variable).collect::<Vec<_>>().join(",")
}

/// Walnut's subtraction is partial, so negative terms go on the right.
fn comparison(terms: &[(Track, i64)], constant: i64, sign: Sign) -> String {
    let side = |sign: i64| {
        let term = |&(track, rate): &(Track, i64)| match rate * sign {
            ..=0 => None,
            1 => Some(variable(track)),
            rate => Some(format!("{rate}*{}", variable(track))),
        };
        let parts: Vec<_> =
            terms.iter().filter_map(term).chain((constant * sign > 0).then(|| constant.abs().to_string())).collect();
        if parts.is_empty() { "0".into() } else { parts.join("+") }
    };
    format!("({}{}{})", side(1), if matches!(sign, Sign::Zero) { "=" } else { ">=" }, side(-1))
}

struct Script {
    /// Begins every name, so that two scripts do not overwrite each other's automata.
    stem: String,
    numeration: Numeration,
    /// Walnut's name for that.
    system: String,
    commands: Vec<String>,
    /// The text of each formula so far, by its address.
    texts: HashMap<*const Formula, String>,
    /// The name of each `def`, by its text.
    defined: BTreeMap<String, String>,
    given: Vec<Arc<GivenAutomaton>>,
    /// The text and meaning of each `eval`.
    statements: Vec<(String, Option<String>)>,
    files: Vec<(String, String)>,
}

impl Script {
    /// An automaton as Walnut stores it. `alphabet` is that of one track.
    fn stored(&self, table: &Table, arity: usize, alphabet: &str) -> String {
        let mut text = vec![alphabet; arity].join(" ") + "\n";
        for (state, &accepts) in table.accepting.iter().enumerate() {
            text += &format!("\n{state} {}\n", u8::from(accepts));
            for (letter, to) in live_edges(table, state) {
                text += &format!("{} -> {to}\n", column(letter, self.numeration.radix(), arity).join(" "));
            }
        }
        text
    }

    /// Teaches Walnut a numeration. It orders numbers by their digits, so it can check our addition by induction.
    fn add_numeration(&mut self, logic: &Logic) -> Result<(), Failure> {
        let digits: Vec<_> = (0..self.numeration.radix()).map(|digit| digit.to_string()).collect();
        let relations = [
            ("", &[(Track(0), 1)][..], Sign::NotNegative),
            ("_addition", &[(Track(0), 1), (Track(1), 1), (Track(2), -1)], Sign::Zero),
        ];
        for (suffix, terms, sign) in relations {
            let table = logic.linear(terms, &0.into(), sign)?.table();
            let text = self.stored(&table, terms.len(), &format!("{{{}}}", digits.join(", ")));
            self.files.push((format!("Custom Bases/{}{suffix}.txt", self.system), text));
        }
        let next = self.define("x<y & ~(Ez x<z & z<y)".into());
        let statement = format!("Ax,y,z x+y=z <=> ((y=0 & x=z) | (Eu,v ${next}(u,y) & ${next}(v,z) & x+u=v))");
        self.state(statement, Some("the automaton for addition is right".into()));
        Ok(())
    }

    fn define(&mut self, text: String) -> String {
        let fresh = format!("{}_f{}", self.stem, self.defined.len() + 1);
        let entry = self.defined.entry(text).or_insert_with_key(|text| {
            self.commands.push(format!("def {fresh} \"?{} {text}\":", self.system));
            fresh
        });
        entry.clone()
    }

    fn state(&mut self, text: String, meaning: Option<String>) {
        match self.statements.iter_mut().find(|earlier| earlier.0 == text) {
            Some(earlier) => earlier.1 = meaning.or(earlier.1.take()),
            None => {
                self.commands.push(format!(
                    "eval {}_s{} \"?{} {text}\":",
                    self.stem,
                    self.statements.len() + 1,
                    self.system
                ));
                self.statements.push((text, meaning));
            }
        }
    }

    fn name_of(&mut self, automaton: &Arc<GivenAutomaton>) -> String {
        let known = self.given.iter().position(|known| known == automaton);
        let name = format!("{}_a{}", self.stem, known.unwrap_or(self.given.len()) + 1);
        if known.is_none() {
            let text = self.stored(&automaton.table, automaton.arity, &self.system);
            self.files.push((format!("Automata Library/{name}.txt"), text));
            self.given.push(automaton.clone());
        }
        name
    }

    fn text(&mut self, formula: &Arc<Formula>) -> String {
        if let Some(text) = self.texts.get(&Arc::as_ptr(formula)) {
            return text.clone();
        }
        let constant = |truth: bool| if truth { "(Ex x=0)" } else { "(Ax x=0)" }.to_string();
        let mut text = match &formula.form {
            Form::Constant(truth) => constant(*truth),
            Form::Linear(terms, constant, sign) => comparison(terms, *constant, *sign),
            Form::Given(automaton, tracks) if tracks.is_empty() => constant(automaton.table.accepting[0]),
            Form::Given(automaton, tracks) => {
                format!("${}({})", self.name_of(automaton), variables(tracks.iter().copied()))
            }
            Form::Renamed(inner, pairs) => {
                let renamed = |track: &Track| pairs.iter().find(|pair| pair.0 == *track).map_or(*track, |pair| pair.1);
                if let Form::Given(automaton, tracks) = &inner.form {
                    format!("${}({})", self.name_of(automaton), variables(tracks.iter().map(renamed)))
                } else {
                    let text = self.text(inner);
                    format!("${}({})", self.define(text), variables(inner.free.iter().map(renamed)))
                }
            }
            Form::Not(inner) => format!("(~{})", self.text(inner)),
            Form::And(a, b) => format!("({} & {})", self.text(a), self.text(b)),
            Form::Or(a, b) => format!("({} | {})", self.text(a), self.text(b)),
            Form::Iff(a, b) => format!("({} <=> {})", self.text(a), self.text(b)),
            Form::Exists(track, inner) => format!("(E{} {})", variable(*track), self.text(inner)),
        };
        if (text.len() > LONGEST_PART || matches!(formula.form, Form::Exists(..))) && !formula.free.is_empty() {
            text = format!("${}({})", self.define(text), variables(formula.free.iter().copied()));
        }
        self.texts.insert(Arc::as_ptr(formula), text.clone());
        text
    }

    fn add(&mut self, Finding { meaning, formula, is_empty }: &Finding) {
        if matches!(formula.form, Form::Constant(truth) if truth != *is_empty) {
            return;
        }
        let mut text = self.text(formula);
        if !formula.free.is_empty() {
            text = format!("(E{} {text})", variables(formula.free.iter().copied()));
        }
        self.state(if *is_empty { format!("~{text}") } else { text }, meaning.clone());
    }

    fn finish(mut self, statement: &str, lemmas: &[String]) -> Exported {
        let (stem, count) = (&self.stem, self.statements.len());
        let advice = format!(
            "Copy these folders into Walnut's, and there enter `load {stem}.txt;`. Expect {count} TRUE lines and no FALSE: \
             Walnut's exit status does not tell."
        );
        let mut notes = format!(
            "The claim: {statement}\n\n{advice}\n\nNumbers are written in {} ({}).\n",
            self.numeration, self.system
        );
        notes +=
            "\nThe automata. Those of games and recurrences are checked by the script; the others are as described.\n";
        for (number, automaton) in (1..).zip(&self.given) {
            notes += &format!("  {stem}_a{number}: {}\n", automaton.set);
        }
        notes += "\nThe statements. Any that is not listed lets the translation leave out a case that never arises.\n";
        for (number, meaning) in (1..).zip(&self.statements).filter_map(|(number, own)| Some((number, own.1.as_ref()?)))
        {
            notes += &format!("  {stem}_s{number}: {meaning}\n");
        }
        notes += "\nWalnut does not check the translation of the spec into these formulas, nor values at constant arguments.\n";
        lemmas.iter().for_each(|lemma| notes += &format!("Nor does it check this: {lemma}\n"));
        self.files.push((format!("Command Files/{stem}.txt"), self.commands.join("\n") + "\n"));
        self.files.push((format!("{stem}-README.txt"), notes));
        Exported { files: self.files, advice }
    }
}

/// `stem` is made of letters, digits and hyphens.
pub fn to_walnut(
    program: &Program,
    claim: &Claim,
    certificate: &Certificate,
    stem: &str,
    meter: &Rc<Meter>,
) -> Result<Exported, Failure> {
    let numeration: Numeration = certificate.numeration.parse().map_err(Failure::Unshown)?;
    let logic = Logic::new(numeration, meter).recording();
    let lemmas = recheck_with(&Prepared::new(program, claim, meter)?, 0, certificate, &logic, meter)?.lemmas;
    let findings = logic.take_findings();
    let built_in = match numeration {
        Numeration::ZECKENDORF => Some("msd_fib".into()),
        Numeration::TRIBONACCI => Some("msd_trib".into()),
        _ => numeration.as_base().map(|base| format!("msd_{base}")),
    };
    let mut script = Script {
        stem: format!("upto_{}", stem.replace('-', "_")),
        numeration,
        system: built_in
            .clone()
            .unwrap_or(format!("msd_upto{}", numeration.to_string().replace(' ', "").replace('/', "x"))),
        commands: Vec::new(),
        texts: HashMap::new(),
        defined: BTreeMap::new(),
        given: Vec::new(),
        statements: Vec::new(),
        files: Vec::new(),
    };
    if built_in.is_none() {
        script.add_numeration(&logic)?;
    }
    findings.iter().for_each(|finding| script.add(finding));
    Ok(script.finish(&claim.statement, &lemmas))
}
