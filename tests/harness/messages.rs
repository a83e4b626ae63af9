//! What window managers and file managers say to a window.

use std::path::Path;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent,
    WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::Display;

impl Display {
    fn atom(&self, name: &str) -> u32 {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn send(&self, window: u32, message: &str, data: [u32; 5]) {
        let event = ClientMessageEvent::new(32, window, self.atom(message), data);
        self.connection.send_event(false, window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    /// As a click on the window's close button does.
    pub fn ask_to_close(&self, window: u32) {
        self.send(window, "WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    }

    pub fn has_window_manager(&self) -> bool {
        let check = self.atom("_NET_SUPPORTING_WM_CHECK");
        let property = self.connection.get_property(false, self.root(), check, AtomEnum::WINDOW, 0, 1).unwrap();
        property.reply().unwrap().value_len > 0
    }

    /// Whether the window manager has given the window this `_NET_WM_STATE_…`.
    pub fn has_state(&self, window: u32, state: &str) -> bool {
        let property = self
            .connection
            .get_property(false, window, self.atom("_NET_WM_STATE"), AtomEnum::ATOM, 0, 64)
            .unwrap()
            .reply()
            .unwrap();
        let state = self.atom(&format!("_NET_WM_STATE_{state}"));
        property.value32().is_some_and(|mut states| states.any(|found| found == state))
    }

    /// Drags a file onto the window by the XDND protocol.
    pub fn drop_file(&self, window: u32, file: &Path) {
        let x = &self.connection;
        let source = x.generate_id().unwrap();
        x.create_window(0, source, self.root(), 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        x.set_selection_owner(source, self.atom("XdndSelection"), 0u32).unwrap();
        self.send(window, "XdndEnter", [source, 5 << 24, self.atom("text/uri-list"), 0, 0]);
        self.send(window, "XdndPosition", [source, 0, 10 << 16 | 10, 0, self.atom("XdndActionCopy")]);
        let (request, _) =
            super::wait_for(std::time::Duration::from_secs(30), std::time::Duration::from_millis(2), || {
                match x.poll_for_event().unwrap() {
                    Some(Event::SelectionRequest(request)) => Some(request),
                    _ => None,
                }
            })
            .expect("the window did not ask for the file");
        let uri = format!("file://{}\r\n", file.display()).replace(' ', "%20");
        x.change_property8(PropMode::REPLACE, request.requestor, request.property, request.target, uri.as_bytes())
            .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: request.requestor,
            selection: request.selection,
            target: request.target,
            property: request.property,
        };
        x.send_event(false, request.requestor, EventMask::NO_EVENT, answer).unwrap();
        self.send(window, "XdndDrop", [source, 0, 0, 0, 0]);
    }
}
