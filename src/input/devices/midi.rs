//! All of the system's MIDI inputs.

/// It listens for as long as this lives.
pub struct Midi {
    #[cfg(any(feature = "devices", windows, target_vendor = "apple"))]
    _connections: Vec<midir::MidiInputConnection<()>>,
}

/// Why MIDI cannot be used, if this build lacks it.
pub fn check_midi() -> Result<(), String> {
    #[cfg(not(any(feature = "devices", windows, target_vendor = "apple")))]
    return Err(format!("MIDI needs ALSA on this system; {}", super::ADD_FEATURE));
    #[cfg(any(feature = "devices", windows, target_vendor = "apple"))]
    Ok(())
}

impl Midi {
    #[cfg(not(any(feature = "devices", windows, target_vendor = "apple")))]
    pub fn start(_: impl Fn(&[u8]) + Clone + Send + 'static) -> Result<Self, String> {
        check_midi().map(|()| Self {})
    }

    /// Listens to every controller that is plugged in now.
    #[cfg(any(feature = "devices", windows, target_vendor = "apple"))]
    pub fn start(receive: impl Fn(&[u8]) + Clone + Send + 'static) -> Result<Self, String> {
        let client = || midir::MidiInput::new("shaderpad").map_err(|error| format!("cannot use MIDI: {error}"));
        let connect = |port: &midir::MidiInputPort| {
            let receive = receive.clone();
            client().ok()?.connect(port, "shaderpad", move |_, message, ()| receive(message), ()).ok()
        };
        let connections: Vec<_> = client()?.ports().iter().filter_map(connect).collect();
        if connections.is_empty() {
            Err("no MIDI controller is plugged in".into())
        } else {
            Ok(Self { _connections: connections })
        }
    }
}
