//! How long a mod folder takes to check, transpile, build and rebuild.

use crate::arguments::Arguments;
use crate::generated_mod;
use crate::measure::{self, Usage};
use crate::package::Package;
use crate::report::{GAP, Report, mebibytes};
use crate::workshop::{self, Workshop};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

const RUST_FILE: &str = "mods.rs";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A copy of a mod folder, as `mods` in a package that compiles it with `build.rs`.
struct Subject<'a> {
    workshop: &'a Workshop,
    package: Package,
    folder: PathBuf,
    api: Vec<PathBuf>,
    keep_going: bool,
}

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Compile time");
    let subject = Subject::new(arguments, workshop)?;
    let sources = line_counts(&subject.folder)?;
    let lines: usize = sources.iter().map(|(lines, _)| lines).sum();
    let (_, largest) = sources.iter().max().context("the folder holds no GML")?;
    let edited = match &arguments.edit {
        None => largest,
        Some(file) => {
            let mut files = sources.iter().map(|(_, file)| file);
            files
                .find(|source| *source == file)
                .context("`--edit` names no GML file in the folder")?
        }
    };
    report.paragraph(&format!(
        "{lines} lines in {} files. The edit is to `{}`.",
        sources.len(),
        edited.display()
    ));
    let edited = subject.folder.join(edited);
    subject.confirm_that_edits_count(&edited)?;

    let runs = arguments.runs;
    let mut rows = Vec::new();
    let mut step = |title: &str, lines: Option<usize>, time: &dyn Fn() -> Result<Usage>| {
        eprintln!("Timing {title}");
        let Some(usage) = report.figure(title, true, time()) else { return };
        rows.push(vec![
            title.to_owned(),
            format!("{:.2}", usage.wall),
            format!("{:.2}", usage.cpu),
            lines.map_or(GAP.to_owned(), |lines| format!("{:.0}", lines as f64 / usage.cpu)),
            mebibytes(usage.peak_bytes),
        ]);
    };
    step("`check`", Some(lines), &|| best_of(runs, || subject.check()));
    step("`transpile`", Some(lines), &|| best_of(runs, || subject.transpile()));
    step("`build`", Some(lines), &|| subject.build(&edited));
    step("debug rebuild through `build.rs`", None, &|| subject.rebuild(&edited));
    step("one page, from edit to output", None, &|| one_page(runs, workshop));
    report.table(&["step", "seconds", "CPU seconds", "lines per CPU second", "peak MiB"], &rows);
    Ok(())
}

impl<'a> Subject<'a> {
    fn new(arguments: &Arguments, workshop: &'a Workshop) -> Result<Subject<'a>> {
        let package = Package::with_gml(workshop, "game")?;
        let folder = package.folder.join("mods");
        let api = match &arguments.folder {
            Some(original) => {
                copy_folder(original, &folder)?;
                arguments.api.iter().map(path::absolute).collect::<Result<_, _>>()?
            }
            None => {
                for (name, text) in generated_mod::files(arguments.lines) {
                    workshop::write(&folder.join(name), text)?;
                }
                package.write("api.gml", generated_mod::API)?;
                vec![package.folder.join("api.gml")]
            }
        };
        Ok(Subject { workshop, package, folder, api, keep_going: arguments.keep_going })
    }

    fn gml2rs(&self, subcommand: &str, output: Option<&Path>) -> Command {
        let mut command = self.workshop.gml2rs(subcommand, &self.folder);
        for api in &self.api {
            command.arg("--api").arg(api);
        }
        if let Some(output) = output {
            command.arg("-o").arg(output);
        }
        command.args(self.keep_going.then_some("--keep-going"));
        command
    }

    fn check(&self) -> Result<Usage> {
        // `check` fails on a broken file even when it goes on past it.
        let statuses: &[i32] = if self.keep_going { &[0, 1] } else { &[0] };
        Ok(measure::run_accepting(&mut self.gml2rs("check", None), statuses)?.0)
    }

    fn transpile(&self) -> Result<Usage> {
        Ok(measure::run(&mut self.gml2rs("transpile", Some(&self.workshop.path(RUST_FILE))))?.0)
    }

    /// An edit to a file that is left out would have the builds time a cache.
    fn confirm_that_edits_count(&self, edited: &Path) -> Result<()> {
        let hash_of_rust = || -> Result<u64> {
            self.transpile()?;
            // In pieces, since this process's peak memory is a floor under every later one.
            let mut hasher = DefaultHasher::new();
            for line in BufReader::new(File::open(self.workshop.path(RUST_FILE))?).lines() {
                line?.hash(&mut hasher);
            }
            Ok(hasher.finish())
        };
        let before = hash_of_rust()?;
        edit(edited)?;
        ensure!(hash_of_rust()? != before, "that file is not compiled; name another with `--edit`");
        Ok(())
    }

    /// The cache keeps whole programs, so one edit makes this a full build.
    fn build(&self, edited: &Path) -> Result<Usage> {
        edit(edited)?;
        Ok(measure::run(&mut self.gml2rs("build", Some(&self.workshop.executable("mods"))))?.0)
    }

    fn rebuild(&self, edited: &Path) -> Result<Usage> {
        let api: String = self.api.iter().map(|api| format!(".api({api:?})")).collect();
        let step = format!("Build::new(){api}.keep_going({}).compile(\"mods\")?;", self.keep_going);
        self.package.write_build_script(&step)?;
        let main = "gml2rs_macros::include_mods!(\"mods\");\n\n\
                    fn main() {\n    std::hint::black_box(mods::bundle());\n}\n";
        self.package.write("src/main.rs", main)?;
        self.package.build("dev")?;
        edit(edited)?;
        self.package.build("dev")
    }
}

/// The run of least wall time, which is what someone who is editing waits for.
fn best_of(runs: u32, time: impl Fn() -> Result<Usage>) -> Result<Usage> {
    let usages = (0..runs).map(|_| time()).collect::<Result<Vec<_>>>()?;
    usages.into_iter().min_by(|a, b| a.wall.total_cmp(&b.wall)).context("no runs")
}

fn one_page(runs: u32, workshop: &Workshop) -> Result<Usage> {
    let script = workshop.path("one_page.ntgml");
    workshop::write(&script, include_str!("../../gml/one_page.ntgml"))?;
    best_of(runs, || {
        edit(&script)?;
        let (usage, output) = measure::run(&mut workshop.gml2rs("run", &script))?;
        ensure!(output.trim_end() == "3 swings, 12 gold: axe, potion", "printed {output:?}");
        Ok(usage)
    })
}

/// Adds a first line that no cache has seen. It also moves every other line, as most edits do.
fn edit(file: &Path) -> Result<()> {
    let text = workshop::read(file)?;
    let line = format!("global.edited = {};\n", fastrand::u32(..));
    let rest = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
    workshop::write(file, [line.as_bytes(), rest].concat())
}

/// Every file that gml2rs might read, relative to the folder.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    ensure!(from.is_dir(), "{} is not a folder", from.display());
    fs::create_dir_all(to)?;
    let copy = |file: &PathBuf| workshop::write(&to.join(file), workshop::read(&from.join(file))?);
    files_in(from)?.iter().try_for_each(copy)
}

/// Each GML file, with its number of lines.
fn line_counts(folder: &Path) -> Result<Vec<(usize, PathBuf)>> {
    let is_gml = |file: &PathBuf| {
        let extension = file.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("gml") || extension.eq_ignore_ascii_case("ntgml")
    };
    let count = |file: PathBuf| {
        let text = workshop::read(&folder.join(&file))?;
        Ok((text.split_inclusive(|byte| *byte == b'\n').count(), file))
    };
    files_in(folder)?.into_iter().filter(is_gml).map(count).collect()
}
