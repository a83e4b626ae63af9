//! Names a tunable value by its place in the project file.

/// Where a control's value is saved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub table: Table,
    pub name: String,
}

/// A table of the project file, with the name of its owner.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Table {
    Uniforms,
    PassUniforms(String),
    MeshUniforms(String),
    Mesh(String),
    Camera(String),
    Midi,
    /// A pass's macros.
    Defines(String),
    /// The `#define` and `const` numbers of a shader's file. The project has them only in snapshots.
    Constants(String),
    /// Each of its entries is a whole snapshot.
    Snapshots,
}

impl Table {
    pub fn holds_uniforms(&self) -> bool {
        !matches!(
            self,
            Self::Mesh(_) | Self::Camera(_) | Self::Midi | Self::Defines(_) | Self::Constants(_) | Self::Snapshots
        )
    }
}

impl Slot {
    /// Its name in snapshots and recordings. A constant's is `FILE#NAME`, since several files may define one name.
    pub fn stored_name(&self) -> String {
        match &self.table {
            Table::Constants(file) => format!("{file}#{}", self.name),
            _ => self.to_string(),
        }
    }

    pub fn is_name_of_constant(stored_name: &str) -> bool {
        stored_name.rsplit_once('#').is_some_and(|(_, name)| super::is_identifier(name))
    }
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.table {
            Table::Uniforms | Table::Constants(_) => f.write_str(&self.name),
            Table::Snapshots => write!(f, "snapshot.{}", self.name),
            Table::Midi => write!(f, "midi.{}", self.name),
            Table::PassUniforms(owner) | Table::MeshUniforms(owner) | Table::Defines(owner) => {
                write!(f, "{owner}:{}", self.name)
            }
            Table::Mesh(owner) | Table::Camera(owner) => write!(f, "{owner}.{}", self.name),
        }
    }
}
