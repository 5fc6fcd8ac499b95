//! `convert`: native XML.

use super::{Severity, Survey};
use crate::{convert, generate};

impl Survey {
    /// The questionnaire as native XML with the same routing, and with the rules file's rules.
    ///
    /// ```
    /// use routeproof::{DiffOptions, Settings, Survey};
    ///
    /// let xform = Survey::read("questionnaires/faults/clean.xml", &Settings::default())?;
    /// let native = Survey::from_bytes(xform.convert().as_bytes(), "a.xml", &Settings::default())?;
    /// assert!(xform.diff(&native, &DiffOptions::default())?.is_equivalent());
    /// # Ok::<(), routeproof::Error>(())
    /// ```
    pub fn convert(&self) -> String {
        self.work(|| convert::to_native(&self.form))
    }

    /// How many of its parts are broken (errors) or not modelled (warnings). They may hold any
    /// value, in a conversion too. [`check`](Self::check) lists them.
    pub fn unknowns(&self, severity: Severity) -> usize {
        self.form.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// A profile, as XML, to start editing from.
    pub fn starting_profile(&self) -> String {
        let (form, today) = (&self.form, self.today.day());
        self.work(|| convert::profile(form, &generate::starting_profile(form, today)))
    }
}
