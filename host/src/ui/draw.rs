//! The browser's layout. It uses no colour, so `NO_COLOR` has nothing to turn off.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Sparkline, Wrap};

use super::app::App;
use super::list::clean;
use super::views::View;
use crate::model::Time;
use crate::text::page::{counted, shorten};

pub fn browser(frame: &mut Frame<'_>, app: &mut App) {
    let chart_rows = if app.page.chart.is_some() { 3 } else { 0 };
    let [tabs, title, chart, body, keys] =
        Layout::vertical([Length(1), Length(1), Length(chart_rows), Fill(1), Length(1)])
            .areas(frame.area());
    draw_tabs(frame, tabs, app);
    let heading = match (&app.fault, &app.page.view) {
        (Some(fault), _) => fault.clone(),
        (_, View::Search(query)) if app.is_typing => format!("/{query}_"),
        (_, View::Search(query)) => format!("/{query}  ({})", app.page.title),
        _ if app.page.title.is_empty() => "Loading…".to_owned(),
        _ => app.page.title.clone(),
    };
    frame.render_widget(Line::from(clean(&heading).replace('\n', " ")).bold(), title);
    app.page.chart.iter().for_each(|(end, weeks)| draw_chart(frame, chart, *end, weeks));

    let side_columns = if app.marks.is_empty() { 0 } else { (body.width / 3).min(50) };
    let [rows, side] = Layout::horizontal([Fill(1), Length(side_columns)]).areas(body);
    for (row, link) in app.page.list.rows.iter_mut().zip(&app.page.links) {
        row.is_marked = link.mark.as_ref().is_some_and(|mark| app.marks.contains(mark));
    }
    app.page.list.draw(frame, rows);
    if app.page.list.rows.is_empty() && !app.page.is_loading {
        let is_first = app.page.view == View::Projects;
        let words = if is_first {
            "Nothing is stored. `efface import --agents` reads your sessions."
        } else {
            "Nothing."
        };
        frame.render_widget(Line::from(words), rows);
    }
    let effect = app.effect.as_deref().unwrap_or("…");
    let text = format!("If you forget {}:\n\n{}", counted(app.marks.len(), "mark"), clean(effect));
    let pane =
        Paragraph::new(text).wrap(Wrap { trim: true }).block(Block::new().borders(Borders::LEFT));
    frame.render_widget(pane, side);

    let help = match app.is_typing {
        true => "type to search  enter to the hits  ctrl-c quit",
        false => "q quit  / search  enter open  esc back  v view  space mark  u unmark  f forget",
    };
    frame.render_widget(Line::from(help).reversed(), keys);
}

fn draw_tabs(frame: &mut Frame<'_>, area: Rect, app: &App) {
    let current = match app.page.view {
        View::Projects | View::Sessions(..) => Some(0),
        View::Records | View::Record(_) => Some(1),
        View::Leaks(_) => Some(2),
        View::Log => Some(3),
        _ => None,
    };
    let tab = |(at, name)| {
        let tab = Span::raw(format!(" {} {name} ", at + 1));
        if Some(at) == current { tab.reversed() } else { tab }
    };
    let mut spans =
        Vec::from_iter(["Projects", "Records", "Leaks", "Log"].into_iter().enumerate().map(tab));
    spans.push(Span::raw(format!(
        "  g agents' files too: {}",
        if app.agents { "yes" } else { "no" }
    )));
    frame.render_widget(Line::from(spans), area);
}

fn draw_chart(frame: &mut Frame<'_>, area: Rect, end: Time, weeks: &[u64]) {
    let [bars, label] = Layout::vertical([Fill(1), Length(1)]).areas(area);
    let weeks = &weeks[weeks.len().saturating_sub(area.width.into())..];
    let columns = usize::from(area.width) / weeks.len().max(1);
    let most = weeks.iter().copied().max().unwrap_or(0);
    // A quiet week must not look like an empty one.
    let shown = |count: &u64| if *count == 0 { 0 } else { (*count).max(most.div_ceil(16)) };
    let data =
        Vec::from_iter(weeks.iter().flat_map(|count| std::iter::repeat_n(shown(count), columns)));
    frame.render_widget(Sparkline::default().data(data), bars);
    let words =
        format!("Sources in each of the {} weeks to {}; at most {most}", weeks.len(), end.date());
    frame.render_widget(Line::from(shorten(&words, area.width.into())), label);
}
