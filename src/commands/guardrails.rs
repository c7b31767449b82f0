//! `guardrails`

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::examples;
use super::listing::{self, Coverage, Located, WithNext};
use crate::commands::attribution;
use crate::core::base::js::Number;
use crate::core::base::store::WithProblems;
use crate::core::rstack::guardrails::{
    Alert, AlertLevel, Guardrails, OverrideState, Pressure, Retry, Trigger,
};
use crate::core::rstack::records::history::RetryState;
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, Tone, View, text};

/// Show retries, the guardrails that were reached, alerts and context pressure
///
/// Each trigger comes with the true state of its override: consumed, approved, rejected, or none on
/// file. Nothing is written; an override is given with `approvals approve`.
#[derive(clap::Args)]
#[command(after_help = examples(&["guardrails", "guardrails --run csv-import"]))]
pub struct Args {
    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct GuardrailsView {
    retries: Vec<Located<Retry>>,
    triggers: Vec<Located<WithNext<Trigger>>>,
    alerts: Vec<Located<Alert>>,
    context_pressure: Vec<Located<Pressure>>,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    let parts = args.coverage.survey(context, |place| {
        let WithProblems { value, problems } = Guardrails::read(place.snapshot, place.run_filter)?;
        let Guardrails {
            retries,
            triggers,
            alerts,
            context_pressure,
        } = value;
        let triggers = triggers
            .into_iter()
            .map(|trigger| place.origin.with_next(trigger.remedy.clone(), trigger));
        let value = GuardrailsView {
            retries: place.locate(retries),
            triggers: place.locate(triggers),
            alerts: place.locate(alerts),
            context_pressure: place.locate(context_pressure),
        };
        Ok(WithProblems { value, problems })
    })?;
    let mut view = GuardrailsView::default();
    for part in parts {
        view.retries.extend(part.retries);
        view.triggers.extend(part.triggers);
        view.alerts.extend(part.alerts);
        view.context_pressure.extend(part.context_pressure);
    }
    Ok(Reply::new(view))
}

impl View for GuardrailsView {
    fn render(&self, page: &mut Page) {
        page.heading("Retries");
        let columns = [Run, Whole("TASK"), Whole("STATE"), Whole("ATTEMPT")];
        listing::draw(page, &self.retries, &columns, "None.", retry_row);

        page.heading("Triggers");
        let columns = [
            Run,
            Whole("TASK"),
            Optional("AGE"),
            Prose("LIMIT"),
            Prose("OVERRIDE"),
        ];
        listing::draw(page, &self.triggers, &columns, "None.", trigger_row);

        page.heading("Alerts");
        let columns = [Whole("LEVEL"), Run, Prose("WHAT")];
        listing::draw(page, &self.alerts, &columns, "None.", alert_row);

        page.heading("Context pressure");
        let columns = [Run, Whole("TASK"), Prose("SOURCE"), Whole("SIZE")];
        listing::draw(
            page,
            &self.context_pressure,
            &columns,
            "None.",
            pressure_row,
        );
    }
}

fn retry_row(retry: &Retry) -> Row {
    let tone = match retry.state {
        RetryState::Resolved => Tone::Good,
        RetryState::Scheduled => Tone::Warning,
        _ => Tone::Bad,
    };
    Row::new([
        Cell::plain(&retry.run_id),
        Cell::plain(&retry.task_id),
        Cell::word(&retry.state).toned(tone),
        out_of(Some(Number(retry.attempt as f64)), retry.max_attempts),
    ])
}

fn trigger_row(WithNext { row: trigger, next }: &WithNext<Trigger>) -> Row {
    let by = attribution::name(
        trigger.override_by.as_deref().unwrap_or_default(),
        trigger.proof,
    );
    let state = match trigger.override_state {
        OverrideState::Consumed => Cell::plain("consumed").toned(Tone::Faint),
        OverrideState::Approved => Cell::plain(format!("approved by {by}")).toned(Tone::Good),
        OverrideState::Rejected => Cell::plain(format!("rejected by {by}")).toned(Tone::Bad),
        OverrideState::None => Cell::plain("none on file").toned(Tone::Warning),
    };
    let current = number(trigger.current_value);
    let limit = number(trigger.limit_value);
    Row::new([
        Cell::plain(&trigger.run_id),
        Cell::plain(&trigger.task_id),
        Cell::plain(text::age(trigger.created_at)),
        Cell::plain(format!("{} {current}/{limit}", trigger.limit_name)),
        state,
    ])
    .command(next.as_ref())
}

fn alert_row(alert: &Alert) -> Row {
    let tone = match alert.level {
        AlertLevel::Critical => Tone::Bad,
        AlertLevel::Warn => Tone::Warning,
    };
    Row::new([
        Cell::word(&alert.level).toned(tone),
        Cell::maybe(alert.run_id.as_ref()),
        Cell::plain(&alert.title),
    ])
}

fn pressure_row(warning: &Pressure) -> Row {
    let source = [&warning.source, &warning.metric].map(|part| part.as_deref().unwrap_or_default());
    Row::new([
        Cell::plain(&warning.run_id),
        Cell::maybe(warning.task_id.as_ref()),
        Cell::plain(source.join(" ")),
        out_of(warning.size, warning.threshold),
    ])
}

fn out_of(value: Option<Number>, limit: Option<Number>) -> Cell {
    Cell::plain(format!("{}/{}", number(value), number(limit)))
}

fn number(value: Option<Number>) -> String {
    value.map_or_else(|| "?".to_owned(), |value| value.to_string())
}
