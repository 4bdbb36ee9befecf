//! Bundles of separate programs: which are compiled, and in what order they start.

use crate::names::is_mod;
use crate::ntt::DEFAULT_MOD_TYPE;
use crate::ntt::command_file::{self, StartupItem};
use crate::report::Report;
use crate::unit::{Compiler, Unit, UnitFile};
use crate::{FatalError, fatal_error};
use gml2rs_ir::{Bundle, ProgramId};
use gml2rs_syntax::Diagnostic;
use rustc_hash::FxHashMap;

/// One script or mod, after the mods that it uses.
pub(crate) fn compile_single(
    unit: Unit,
    compiler: &Compiler<'_>,
    report: &mut Report,
) -> Option<Bundle> {
    let mut set = ModSet::default();
    set.by_path.insert(unit.files[0].path.clone(), 0);
    set.units.push(unit);
    set.compile(&[0], StartupOrder::UsedModsFirst, compiler, report)
}

/// Every mod of the directory, since mods load each other by computed paths.
pub(crate) fn compile_directory(
    command_file: Option<String>,
    compiler: &Compiler<'_>,
    report: &mut Report,
) -> Result<Option<Bundle>, FatalError> {
    let mut set = ModSet::default();
    for path in compiler.directory.files().iter().filter(|path| is_mod(path)) {
        set.add_mod(path);
    }
    let starts = match &command_file {
        Some(path) => command_file::read(path, compiler.directory, report)?,
        None => None,
    };
    let (startup, order) = match starts {
        Some(starts) => {
            (starts.into_iter().flat_map(|start| set.add(start)).collect(), StartupOrder::AsGiven)
        }
        None => (set.default_startup(report), StartupOrder::UsedModsFirst),
    };
    if set.units.is_empty() {
        let shown = compiler.directory.get_display_path(&command_file.unwrap_or_default());
        return Err(fatal_error(format!("`{}` loads no mod", shown.display())));
    }
    for path in &compiler.options.unchanged {
        if let Some(index) = set.by_path.get(path) {
            set.units[*index].files = vec![UnitFile::from_text(path, "")];
        }
    }
    Ok(set.compile(&startup, order, compiler, report))
}

#[derive(Clone, Copy)]
enum StartupOrder {
    AsGiven,
    UsedModsFirst,
}

#[derive(Default)]
struct ModSet {
    units: Vec<Unit>,
    by_path: FxHashMap<String, usize>,
    /// How many programs the command files have started so far.
    started: usize,
    /// Their other lines, each with that count.
    commands: Vec<(usize, String)>,
}

impl ModSet {
    fn add_mod(&mut self, path: &str) -> usize {
        *self.by_path.entry(path.to_owned()).or_insert_with(|| {
            self.units.push(Unit::for_mod(path));
            self.units.len() - 1
        })
    }

    fn add(&mut self, start: StartupItem) -> Option<usize> {
        let index = match start {
            StartupItem::Mod(path) => self.add_mod(&path),
            StartupItem::Snippet(unit) => {
                self.units.push(unit);
                self.units.len() - 1
            }
            StartupItem::Command(line) => {
                self.commands.push((self.started, line));
                return None;
            }
        };
        self.started += 1;
        Some(index)
    }

    /// With no command file, everything starts, and the type `mod` first.
    fn default_startup(&self, report: &mut Report) -> Vec<usize> {
        let mut startup: Vec<usize> = (0..self.units.len()).collect();
        startup.sort_by_key(|index| self.units[*index].mod_type != DEFAULT_MOD_TYPE);
        let mut by_name = FxHashMap::default();
        for unit in startup.iter().map(|index| &self.units[*index]) {
            let path = &unit.files[0].path;
            let key = (unit.mod_type, unit.name.to_ascii_lowercase());
            if let Some(earlier) = by_name.insert(key, path) {
                report.push(Diagnostic::warning(format!(
                    "`{path}` replaces `{earlier}`, which has the same name and type"
                )));
            }
        }
        startup
    }

    fn compile(
        mut self,
        startup: &[usize],
        order: StartupOrder,
        compiler: &Compiler<'_>,
        report: &mut Report,
    ) -> Option<Bundle> {
        let mut bundle = Bundle::default();
        let mut ids = Vec::new();
        let mut uses: Vec<Vec<usize>> = Vec::new();
        // Each round may find used mods that are not in the set yet.
        while ids.len() < self.units.len() {
            for compiled in compiler.compile_all(&self.units[ids.len()..]) {
                report.merge_diagnostics(compiled.diagnostics, &compiled.sources);
                uses.push(compiled.uses.iter().map(|path| self.add_mod(path)).collect());
                if compiled.program.is_none() {
                    report.loaded.omitted_files.push(self.units[ids.len()].files[0].path.clone());
                }
                ids.push(compiled.program.map(|program| {
                    bundle.programs.push(program);
                    ProgramId(bundle.programs.len() as u32 - 1)
                }));
            }
        }
        let startup = match order {
            StartupOrder::AsGiven => startup.to_vec(),
            StartupOrder::UsedModsFirst => sort_topologically(startup, &uses),
        };
        let kept = |count: usize| startup[..count].iter().filter(|it| ids[**it].is_some()).count();
        bundle.commands = self.commands.into_iter().map(|(at, line)| (kept(at), line)).collect();
        bundle.startup = startup.into_iter().filter_map(|index| ids[index]).collect();
        (!bundle.programs.is_empty()).then_some(bundle)
    }
}

fn sort_topologically(startup: &[usize], uses: &[Vec<usize>]) -> Vec<usize> {
    fn visit(index: usize, uses: &[Vec<usize>], seen: &mut [bool], order: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[index], true) {
            uses[index].iter().for_each(|used| visit(*used, uses, seen, order));
            order.push(index);
        }
    }
    let (mut seen, mut order) = (vec![false; uses.len()], Vec::new());
    startup.iter().for_each(|index| visit(*index, uses, &mut seen, &mut order));
    order
}
