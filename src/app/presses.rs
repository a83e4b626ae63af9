//! Lets egui see each press of a mouse button in a repaint of its own.
//!
//! egui looks for the pressed widget where the pointer is at the end of a repaint's events, and a slider ignores a press
//! that is over by then. So when repaints are slow, a quick click or drag would be lost.

use egui::{Context, Event, Id, RawInput};

#[derive(Clone, Default)]
struct HeldBack {
    events: Vec<Event>,
    time: Option<f64>,
}

/// If the pointer does more after a press, holds that back for the next repaint.
pub fn split_after_press(context: &Context, input: &mut RawInput) {
    let id = Id::unique("held back");
    if let Some(HeldBack { events, time }) = context.data_mut(|data| data.remove_temp::<HeldBack>(id)) {
        input.events.splice(..0, events);
        // Otherwise a slow repaint would make a long press of a click.
        input.time = time;
    }
    let is_press = |event: &Event| matches!(event, Event::PointerButton { pressed: true, .. });
    let is_of_pointer = |event: &Event| matches!(event, Event::PointerButton { .. } | Event::PointerMoved(_));
    if let Some(press) = input.events.iter().position(is_press)
        && input.events[press + 1..].iter().any(is_of_pointer)
    {
        let held_back = HeldBack { events: input.events.split_off(press + 1), time: input.time };
        context.data_mut(|data| _ = data.insert_temp(id, held_back));
        context.request_repaint();
    }
}
