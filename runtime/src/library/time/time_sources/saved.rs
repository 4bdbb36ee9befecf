//! Time sources in a save.

use super::{BUILT_IN, Phase, Plan, Source, add};
use crate::error::Result;
use crate::vm::serialization::{Part, Reader, corrupt_save, ensure, saved_fields};

const PHASES: [Phase; 4] = [Phase::Initial, Phase::Active, Phase::Paused, Phase::Stopped];

saved_fields!(Plan: period, units, callback, arguments, repetitions, expiry);

pub(crate) const TIME_SOURCES: Part = Part {
    name: "time sources",
    write: |out| {
        let all = &out.w.library.time_sources;
        out.put(&all.next_index);
        all.sources.values().take(BUILT_IN).for_each(|source| out.choice(&PHASES, source.phase));
        out.list(all.sources.range(BUILT_IN..), |out, (index, source)| {
            out.put(index);
            out.put(&source.parent);
            source.plan.iter().for_each(|plan| out.put(plan));
            out.choice(&PHASES, source.phase);
            out.put(&source.remaining);
            out.put(&source.completed);
        });
    },
    read,
};

/// `Source::completed_before_start`, for the sources where it is not 0.
pub(crate) const TIME_SOURCE_RESTARTS: Part = Part {
    name: "time source restarts",
    write: |out| {
        for (index, source) in &out.w.library.time_sources.sources {
            if source.completed_before_start > 0 {
                out.put(index);
                out.put(&source.completed_before_start);
            }
        }
    },
    read: |input| {
        while !input.at_end() {
            let (index, count): (usize, u64) = (input.get()?, input.get()?);
            let source = input.w.library.time_sources.sources.get_mut(&index);
            source
                .ok_or_else(|| corrupt_save(format_args!("time source {index} does not exist")))?
                .completed_before_start = count;
        }
        Ok(())
    },
};

fn read(input: &mut Reader<'_>) -> Result<()> {
    let next_index = input.get()?;
    for index in 0..BUILT_IN {
        let source = Source::new(None, None, input.choice(&PHASES)?);
        input.w.library.time_sources.sources.insert(index, source);
    }
    for _ in 0..input.count()? {
        let (index, parent): (usize, Option<usize>) = (input.get()?, input.get()?);
        let source = Source::new(parent, Some(input.get()?), input.choice(&PHASES)?);
        let source = Source { remaining: input.get()?, completed: input.get()?, ..source };
        let all = &mut input.w.library.time_sources;
        let has_parent = parent.is_none_or(|parent| all.sources.contains_key(&parent));
        ensure(
            has_parent && index >= all.next_index,
            format_args!("time source {index} is out of order, or its parent does not exist"),
        )?;
        all.next_index = index;
        add(&mut input.w, source)?;
    }
    let all = &mut input.w.library.time_sources;
    ensure(
        next_index >= all.next_index,
        format_args!("the next time source index {next_index} is already in use"),
    )?;
    all.next_index = next_index;
    Ok(())
}
