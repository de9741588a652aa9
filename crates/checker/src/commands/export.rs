//! Writes the obligations of a report's proof for another solver. It decides none of them, so a wrong proof exports too.

use std::rc::Rc;
use std::time::{Duration, Instant};

pub use upto_induction::SmtFile;
use upto_lang::Claim;
use upto_limits::Meter;
use upto_proofs::automata;
pub use upto_proofs::automata::Exported;
use upto_report::{Method, Report};

use crate::provers::{NoProof, read_certificate};
use crate::resources::alarm::Alarm;
use crate::{Error, Options, Spec, on_large_stack};

const USUAL_TIME: Duration = Duration::from_secs(60);

/// A proof in a report, with the claim as its spec states it.
struct Chosen<'a> {
    spec: &'a Spec,
    claim: &'a Claim,
    certificate: &'a serde_json::Value,
}

/// The claim's name, and what `write` makes of its proof. The name may be left out if the method proves only one claim.
fn export<T: Send>(
    report: &Report,
    (method, language): (Method, &str),
    name: Option<&str>,
    options: &Options,
    write: impl FnOnce(Chosen, &Rc<Meter>) -> Result<T, NoProof> + Send,
) -> Result<(String, T), Error> {
    let proofs = report.claims.iter().filter_map(|claim| Some((&claim.name, claim.proof.as_ref()?)));
    let proved: Vec<_> = (proofs.filter(|(_, proof)| proof.method == method.name()))
        .filter_map(|(name, proof)| Some((name, proof.certificate.as_ref()?)))
        .collect();
    let chosen: Vec<_> = proved.iter().filter(|(own, _)| name.is_none_or(|name| name == *own)).collect();
    let [&(name, certificate)] = chosen[..] else {
        let names: Vec<_> = proved.iter().map(|(name, _)| format!("`{name}`")).collect();
        return Err(Error::new(match name {
            _ if names.is_empty() => {
                format!("the report has no proof by {method}, and only those are written {language}")
            }
            Some(name) => {
                format!("the report has no proof of `{name}` by {method}; it has one of {}", names.join(", "))
            }
            None => format!("say with --claim which proof to write: {}", names.join(", ")),
        }));
    };
    let spec = &Spec::from_record(&report.spec)?;
    let claim = spec.claim(name).ok_or_else(|| Error::new(format!("the report's spec has no claim `{name}`")))?;
    let alarm =
        Alarm::new(&options.interrupt, Duration::ZERO, Instant::now().checked_add(options.time.unwrap_or(USUAL_TIME)));
    match on_large_stack(|| write(Chosen { spec, claim, certificate }, &alarm.meter(&options.budget()))) {
        Ok(files) => Ok((claim.name.clone(), files)),
        Err(NoProof::Refused(why) | NoProof::Stuck(why)) => Err(Error::new(format!("the certificate fails: {why}"))),
        Err(_) => Err(Error::new("the proof was not written, for lack of time or memory")),
    }
}

/// The obligations of a proof by induction.
pub fn export_smtlib(report: &Report, name: Option<&str>, options: &Options) -> Result<(String, Vec<SmtFile>), Error> {
    export(report, (Method::Induction, "as SMT-LIB"), name, options, |Chosen { spec, claim, certificate }, meter| {
        Ok(upto_induction::export(&spec.program, claim, &read_certificate(certificate)?, meter)?)
    })
}

/// What a proof by automata is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// To recheck it.
    Walnut,
    /// To draw its automata.
    Graphviz,
}

/// A proof by automata. `stem` makes a word for the files' names from the claim's name.
pub fn export_automata(
    report: &Report,
    name: Option<&str>,
    reader: Reader,
    stem: fn(&str) -> String,
    options: &Options,
) -> Result<Exported, Error> {
    let language = (Method::Automata, if reader == Reader::Walnut { "for Walnut" } else { "for Graphviz" });
    let exported = export(report, language, name, options, |Chosen { spec, claim, certificate }, meter| {
        let (certificate, stem) = (&read_certificate(certificate)?, &stem(&claim.name));
        Ok(match reader {
            Reader::Walnut => automata::to_walnut(&spec.program, claim, certificate, stem, meter)?,
            Reader::Graphviz => automata::to_dot(certificate, stem)?,
        })
    });
    Ok(exported?.1)
}
