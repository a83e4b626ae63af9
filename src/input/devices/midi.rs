//! All of the system's MIDI inputs.

/// It listens for as long as this lives.
pub struct Midi {
    #[cfg(any(feature = "devices", windows, target_vendor = "apple"))]
    _connections: Vec<midir::MidiInputConnection<()>>,
    /// Why some of the inputs did not open.
    pub failures: Vec<String>,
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
        check_midi().map(|()| Self { failures: Vec::new() })
    }

    /// Listens to every controller that is plugged in now.
    #[cfg(any(feature = "devices", windows, target_vendor = "apple"))]
    pub fn start(receive: impl Fn(&[u8]) + Clone + Send + 'static) -> Result<Self, String> {
        let client = || midir::MidiInput::new("shaderpad").map_err(|error| format!("cannot use MIDI: {error}"));
        let lister = client()?;
        let (mut connections, mut failures) = (Vec::new(), Vec::new());
        for port in lister.ports() {
            let receive = receive.clone();
            match client()?.connect(&port, "shaderpad", move |_, message, ()| receive(message), ()) {
                Ok(connection) => connections.push(connection),
                Err(error) => {
                    let name = lister.port_name(&port).unwrap_or_default();
                    let advice = if cfg!(windows) { "; another program may be using it" } else { "" };
                    failures.push(format!("cannot open the MIDI input `{name}`: {error}{advice}"));
                }
            }
        }
        if connections.is_empty() {
            return Err(failures.into_iter().next().unwrap_or_else(|| "no MIDI controller is plugged in".into()));
        }
        Ok(Self { _connections: connections, failures })
    }
}
