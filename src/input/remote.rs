//! What arrives by OSC and by MIDI.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use rosc::{OscPacket, OscType};

/// Bundles are decoded by recursion, and a packet has room for 3,000 within one another.
const STACK: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Remote {
    /// An address without its first slash, and its numbers.
    Osc(String, Vec<f64>),
    /// A MIDI controller's number, and its place from 0 to 1.
    Knob(u8, f64),
}

impl Remote {
    /// A control change, on any channel.
    pub fn of_midi(message: &[u8]) -> Option<Self> {
        let [0xb0..=0xbf, controller, value] = *message else { return None };
        Some(Self::Knob(controller, f64::from(value) / 127.0))
    }
}

/// Returns the address that it listens on, which tells the port if that was 0.
pub fn listen_for_osc(address: SocketAddr, receive: impl Fn(Remote) + Send + 'static) -> io::Result<SocketAddr> {
    let socket = UdpSocket::bind(address)?;
    let bound = socket.local_addr()?;
    let listen = move || {
        let mut bytes = vec![0; 1 << 16];
        loop {
            if let Ok(Ok((_, packet))) =
                socket.recv(&mut bytes).map(|length| rosc::decoder::decode_udp(&bytes[..length]))
            {
                deliver(packet, &receive);
            }
        }
    };
    std::thread::Builder::new().name("osc".into()).stack_size(STACK).spawn(listen)?;
    Ok(bound)
}

fn deliver(packet: OscPacket, receive: &impl Fn(Remote)) {
    let number = |argument| match argument {
        OscType::Float(number) => Some(number.into()),
        OscType::Double(number) => Some(number),
        OscType::Int(whole) => Some(whole.into()),
        OscType::Long(whole) => Some(whole as f64),
        OscType::Bool(flag) => Some(flag.into()),
        _ => None,
    };
    match packet {
        OscPacket::Bundle(bundle) => bundle.content.into_iter().for_each(|packet| deliver(packet, receive)),
        OscPacket::Message(message) => {
            let numbers = message.args.into_iter().filter_map(number).collect();
            receive(Remote::Osc(message.addr.trim_start_matches('/').into(), numbers));
        }
    }
}
