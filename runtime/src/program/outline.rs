//! What lets a function be recognised in another build of its program.

use super::image::{FunctionImage, ResumeSignature};

/// The part of a [`FunctionImage`] that only saves and reloads read.
pub(crate) struct Outline {
    pub within: String,
    pub fingerprint: u64,
    pub methods: Vec<(u32, u32)>,
    pub waits: Vec<Wait>,
}

/// An owned [`WaitImage`](crate::program::image::WaitImage).
pub(crate) struct Wait {
    pub site: String,
    pub locals: Vec<String>,
    pub maybe_unset: Vec<u32>,
    pub with_depth: u32,
    pub line: u32,
    pub signature: ResumeSignature,
}

impl Outline {
    pub fn of(function: &FunctionImage<'_>) -> Outline {
        let waits = function.waits.iter().map(|wait| Wait {
            site: wait.site.to_owned(),
            locals: wait.locals.iter().map(|name| (*name).to_owned()).collect(),
            maybe_unset: wait.maybe_unset.to_vec(),
            with_depth: wait.with_depth,
            line: wait.line,
            signature: wait.signature,
        });
        Outline {
            within: function.within.to_owned(),
            fingerprint: function.fingerprint,
            methods: function.methods.to_vec(),
            waits: waits.collect(),
        }
    }
}
