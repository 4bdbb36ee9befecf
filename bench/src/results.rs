//! The times of several programs, each run in several ways, as tables with geometric means.

use crate::measure::{self, Contender, Usage};
use crate::programs::Program;
use crate::report::{Report, mebibytes, or_gap};
use anyhow::Result;
use std::ops::Range;

/// Each geomean's title, what follows the kind's letter in its programs' names, and its kinds.
const GROUPS: [(&str, &str, &str); 4] = [
    ("a to f", "_", "abcdef"),
    ("a to h", "_", "abcdefgh"),
    ("all ten", "_", "abcdefghij"),
    ("second set", "2_", "abcdefghij"),
];

/// A way to run a program.
pub struct Column<'a> {
    pub title: &'a str,
    /// Whether a gap fails the benchmark.
    pub required: bool,
    pub prepare: Prepare<'a>,
}

type Prepare<'a> = Box<dyn Fn(&Program) -> Result<std::process::Command> + 'a>;

impl<'a> Column<'a> {
    pub fn new(
        title: &'a str,
        prepare: impl Fn(&Program) -> Result<std::process::Command> + 'a,
    ) -> Column<'a> {
        Column { title, required: true, prepare: Box::new(prepare) }
    }

    fn contender(&self, program: &Program) -> Result<Contender> {
        program.contender((self.prepare)(program)?)
    }
}

#[derive(Clone)]
pub struct Row {
    pub name: String,
    pub set_name: &'static str,
    pub cells: Vec<Option<Usage>>,
}

/// Ratios are to the first column.
#[derive(Clone)]
pub struct Results {
    pub titles: Vec<String>,
    pub rows: Vec<Row>,
}

impl Results {
    pub fn measure(
        programs: &[Program],
        columns: &[Column],
        runs: u32,
        report: &mut Report,
    ) -> Self {
        let mut rows = Vec::new();
        for program in programs {
            eprintln!("Timing {}", program.name);
            let contenders = columns.iter().map(|column| column.contender(program)).collect();
            let outcomes = measure::race(contenders, runs).into_iter().zip(columns);
            let cells = outcomes.map(|(outcome, column)| {
                let what = format!("{}, {}", program.name, column.title);
                report.figure(&what, column.required, outcome)
            });
            rows.push(Row {
                name: program.name.clone(),
                set_name: program.set.name,
                cells: cells.collect(),
            });
        }
        Results { titles: columns.iter().map(|column| column.title.to_owned()).collect(), rows }
    }

    /// Returns a copy with a column `title` after `columns`, which has each row's lowest CPU time
    /// among `columns`. A gap in any of them is a gap in the new column.
    pub fn with_fastest_column(&self, title: &str, columns: Range<usize>) -> Self {
        let mut results = self.clone();
        results.titles.insert(columns.end, title.to_owned());
        for row in &mut results.rows {
            let usages: Option<Vec<_>> = row.cells[columns.clone()].iter().copied().collect();
            let fastest = usages.into_iter().flatten().min_by(|a, b| a.cpu.total_cmp(&b.cpu));
            row.cells.insert(columns.end, fastest);
        }
        results
    }

    pub fn print_times(&self, report: &Report) {
        report.paragraph(&format!(
            "CPU seconds, and in brackets as a multiple of the time under {}.",
            self.titles[0]
        ));
        report.table(&self.header(), &self.time_rows());
    }

    pub fn print_memory(&self, report: &Report) {
        let row = |row: &Row| {
            let peaks = row.cells.iter().map(|cell| cell.map(|usage| mebibytes(usage.peak_bytes)));
            [row.name.clone()].into_iter().chain(peaks.map(or_gap)).collect()
        };
        report.paragraph("Peak memory in MiB.");
        report.table(&self.header(), &self.rows.iter().map(row).collect::<Vec<_>>());
    }

    fn header(&self) -> Vec<&str> {
        ["program"].into_iter().chain(self.titles.iter().map(String::as_str)).collect()
    }

    fn time_rows(&self) -> Vec<Vec<String>> {
        let mut means = Vec::new();
        for (title, set, kinds) in GROUPS {
            let row =
                |kind| self.rows.iter().find(|row| row.name.starts_with(&format!("{kind}{set}")));
            if let Some(rows) = kinds.chars().map(row).collect::<Option<Vec<_>>>() {
                means.push(self.time_row(&format!("**geomean, {title}**"), &rows));
            }
        }
        if means.is_empty() {
            let sets = self.rows.chunk_by(|a, b| a.set_name == b.set_name);
            for rows in sets.filter(|rows| rows.len() > 1) {
                let title = format!("**geomean, {}**", rows[0].set_name);
                means.push(self.time_row(&title, &rows.iter().collect::<Vec<_>>()));
            }
        }
        self.rows.iter().map(|row| self.time_row(&row.name, &[row])).chain(means).collect()
    }

    /// A column with a gap in `rows` has no mean, since a mean of the rest would mislead.
    fn time_row(&self, title: &str, rows: &[&Row]) -> Vec<String> {
        let geomean = |column: usize| {
            let logarithms = rows.iter().map(|row| Some(row.cells[column]?.cpu.ln()));
            Some((logarithms.sum::<Option<f64>>()? / rows.len() as f64).exp())
        };
        let cell = |column| {
            or_gap(geomean(column).map(|time| match geomean(0) {
                Some(first) if column > 0 => format!("{time:.3} ({:.2}x)", time / first),
                _ => format!("{time:.3}"),
            }))
        };
        [title.to_owned()].into_iter().chain((0..self.titles.len()).map(cell)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_row(set_name: &'static str, name: &str, times: [Option<f64>; 3]) -> Row {
        let cells = times.map(|cpu| Some(Usage { cpu: cpu?, wall: 0.0, peak_bytes: 0 }));
        Row { name: name.to_owned(), set_name, cells: cells.into() }
    }

    #[test]
    fn each_set_has_a_geomean_of_the_fastest_peer_per_program() {
        let results = Results {
            titles: ["native", "LuaJIT", "V8"].map(String::from).into(),
            rows: vec![
                create_row("apps", "first", [Some(1.0), Some(2.0), Some(9.0)]),
                create_row("apps", "second", [Some(1.0), Some(9.0), Some(8.0)]),
                create_row("unseen", "third", [Some(2.0), Some(1.0), Some(3.0)]),
                create_row("unseen", "fourth", [Some(2.0), Some(1.0), None]),
            ],
        };
        let rows = results.with_fastest_column("faster peer", 1..3).time_rows();
        let actual: Vec<_> = rows.iter().map(|row| [row[0].as_str(), row[4].as_str()]).collect();
        let expected = [
            ["first", "2.000 (2.00x)"],
            ["second", "8.000 (8.00x)"],
            ["third", "1.000 (0.50x)"],
            ["fourth", "-"],
            ["**geomean, apps**", "4.000 (4.00x)"],
            ["**geomean, unseen**", "-"],
        ];
        assert_eq!(actual, expected);
    }

    #[test]
    fn means_are_geometric_and_a_gap_leaves_none() {
        let results = Results {
            titles: ["native", "slow", "partial"].map(String::from).into(),
            rows: vec![
                create_row("small", "a_one", [Some(1.0), Some(2.0), Some(0.5)]),
                create_row("small", "b_two", [Some(4.0), Some(32.0), None]),
            ],
        };
        let expected = [
            ["a_one", "1.000", "2.000 (2.00x)", "0.500 (0.50x)"],
            ["b_two", "4.000", "32.000 (8.00x)", "-"],
            ["**geomean, small**", "2.000", "8.000 (4.00x)", "-"],
        ];
        assert_eq!(results.time_rows(), expected);
    }
}
