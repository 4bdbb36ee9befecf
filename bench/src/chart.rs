//! Draws CPU times as an SVG bar chart.

use crate::results::Results;

const COLOURS: [&str; 3] = ["#d55e00", "#0072b2", "#999999"];
const WIDTH: usize = 720;
const LABEL_WIDTH: usize = 130;
const LONGEST_BAR: f64 = 540.0;
const BAR_HEIGHT: usize = 11;
const LEGEND_HEIGHT: usize = 56;

/// Draws the first `columns` columns, three at most.
pub fn draw(results: &Results, columns: usize) -> String {
    let series = || COLOURS.into_iter().enumerate().take(columns);
    let times = results.rows.iter().flat_map(|row| row.cells[..columns].iter().flatten());
    let longest = times.map(|usage| usage.cpu).fold(f64::MIN_POSITIVE, f64::max);
    let row_height = (columns + 1) * BAR_HEIGHT;

    let mut shapes = vec![text(LABEL_WIDTH, 8, "CPU seconds; shorter is faster")];
    for (column, colour) in series() {
        let x = LABEL_WIDTH + column * 90;
        shapes.push(bar(x, 28, 10.0, colour) + &text(x + 14, 28, &results.titles[column]));
    }
    for (index, row) in results.rows.iter().enumerate() {
        let top = LEGEND_HEIGHT + index * row_height;
        shapes.push(text(8, top + (columns - 1) * BAR_HEIGHT / 2, &row.name));
        for (column, colour) in series() {
            let Some(usage) = row.cells[column] else { continue };
            let (y, length) = (top + column * BAR_HEIGHT, usage.cpu / longest * LONGEST_BAR);
            let figure = text(LABEL_WIDTH + length as usize + 4, y, &format!("{:.3}", usage.cpu));
            shapes.push(bar(LABEL_WIDTH, y, length, colour) + &figure);
        }
    }
    let height = LEGEND_HEIGHT + results.rows.len() * row_height;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="11">
<rect width="100%" height="100%" fill="white"/>
{}
</svg>
"#,
        shapes.join("\n")
    )
}

fn bar(x: usize, y: usize, length: f64, colour: &str) -> String {
    let height = BAR_HEIGHT - 1;
    format!(r#"<rect x="{x}" y="{y}" width="{length:.1}" height="{height}" fill="{colour}"/>"#)
}

/// Lines up with a bar at the same `y`.
fn text(x: usize, y: usize, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x}" y="{}">{content}</text>"#, y + BAR_HEIGHT - 2)
}
