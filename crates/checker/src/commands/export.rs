//! Writes the obligations of a report's proof for another solver. It decides none of them, so a wrong proof exports too.

use std::time::{Duration, Instant};

use upto_induction::Failure;
pub use upto_induction::SmtFile;
use upto_report::{ClaimReport, Method, Report};

use crate::provers::induction::read_certificate;
use crate::resources::alarm::Alarm;
use crate::{Error, Options, Spec, on_large_stack};

const USUAL_TIME: Duration = Duration::from_secs(60);

fn certificate(claim: &ClaimReport) -> Option<&serde_json::Value> {
    claim.proof.as_ref().filter(|proof| proof.method == Method::Induction.name())?.certificate.as_ref()
}

/// The claim's name and its obligations. The name may be left out if only one claim is proved by induction.
pub fn export_smtlib(report: &Report, name: Option<&str>, options: &Options) -> Result<(String, Vec<SmtFile>), Error> {
    let proved: Vec<_> = report.claims.iter().filter_map(|claim| Some((&claim.name, certificate(claim)?))).collect();
    let chosen: Vec<_> = proved.iter().filter(|(own, _)| name.is_none_or(|name| name == *own)).collect();
    let [(name, certificate)] = chosen[..] else {
        let names: Vec<_> = proved.iter().map(|(name, _)| format!("`{name}`")).collect();
        return Err(Error::new(match name {
            _ if names.is_empty() => {
                "the report has no proof by induction, and only those are written as SMT-LIB".into()
            }
            Some(name) => {
                format!("the report has no proof of `{name}` by induction; it has one of {}", names.join(", "))
            }
            None => format!("say with --claim which proof to write: {}", names.join(", ")),
        }));
    };
    let spec = Spec::from_record(&report.spec)?;
    let claim = spec.claim(name).ok_or_else(|| Error::new(format!("the report's spec has no claim `{name}`")))?;
    let certificate = read_certificate(certificate).map_err(Error::new)?;
    let alarm =
        Alarm::new(&options.interrupt, Duration::ZERO, Instant::now().checked_add(options.time.unwrap_or(USUAL_TIME)));
    match on_large_stack(|| upto_induction::export(&spec.program, claim, &certificate, &alarm.meter(&options.budget())))
    {
        Ok(files) => Ok((claim.name.clone(), files)),
        Err(Failure::Outside(why) | Failure::Unshown(why)) => Err(Error::new(format!("the certificate fails: {why}"))),
        Err(Failure::Halted(_)) => Err(Error::new("the proof was not written, for lack of time or memory")),
    }
}
