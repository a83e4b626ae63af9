//! SHADERed's render states, as the keys of a pass.

use serde::de::DeserializeOwned;

use super::Translator;
use super::xml::{Element, snake};
use crate::diagnostic::Diagnostic;
use crate::dialect::tables::key;
use crate::project::{
    BlendTable, BlendValue, Comparison, Cull, Factor, NamedBlend, Operation, PassTable, StencilAction, StencilTable,
    parse_choice,
};

/// `pass` in the state that every pass starts with.
pub fn first_state(pass: &PassTable) -> PassTable {
    PassTable {
        cull: key(Cull::Back),
        depth: key(true),
        depth_func: key(Comparison::Less),
        blend: key(BlendValue::Named(NamedBlend::None)),
        ..pass.clone()
    }
}

fn blend_table(pass: &mut PassTable) -> Option<&mut BlendTable> {
    match pass.blend.as_mut()?.get_mut() {
        BlendValue::Table(table) => Some(table),
        BlendValue::Named(_) => None,
    }
}

/// Makes a pass leave the target's alpha as it is.
pub fn keep_alpha(pass: &mut PassTable) {
    let replacing = BlendTable { src: Some(Factor::One), dst: Some(Factor::Zero), ..BlendTable::default() };
    pass.blend = key(BlendValue::Table(BlendTable {
        src_alpha: Some(Factor::Zero),
        dst_alpha: Some(Factor::One),
        op_alpha: Some(Operation::Add),
        ..blend_table(pass).cloned().unwrap_or(replacing)
    }));
}

/// Makes a pass blend as if the target's alpha were 1.
pub fn take_target_as_opaque(pass: &mut PassTable) {
    let Some(table) = blend_table(pass) else { return };
    for factor in [&mut table.src, &mut table.dst, &mut table.src_alpha, &mut table.dst_alpha].into_iter().flatten() {
        match factor {
            Factor::DstAlpha => *factor = Factor::One,
            Factor::OneMinusDstAlpha => *factor = Factor::Zero,
            _ => {}
        }
    }
}

fn text_or<'a>(item: Element<'a>, name: &'a str, usual: &'a str) -> &'a str {
    if item.text(name).is_empty() { usual } else { item.text(name) }
}

impl Translator<'_, '_> {
    /// `pass` in the state that `item` sets.
    pub(super) fn state(&mut self, item: Element, pass: &PassTable) -> Result<PassTable, Diagnostic> {
        let blend = if item.flag("blend", false) {
            BlendValue::Table(self.blend(item)?)
        } else {
            BlendValue::Named(NamedBlend::None)
        };
        let cull = if !item.flag("cull", true) {
            Cull::None
        } else if item.flag("cullfront", false) == item.flag("ccw", true) {
            Cull::Front
        } else {
            Cull::Back
        };
        // SHADERed stores a depth bias and alpha to coverage, but never turns them on.
        let mut pass = PassTable {
            cull: key(cull),
            wireframe: if item.flag("wireframe", false) { key(true) } else { None },
            depth: key(item.flag("depthtest", true)),
            depth_func: key(self.named::<Comparison>(item, "depthfunc", "Less")?),
            depth_write: key(item.flag("depthmask", true)),
            depth_clamp: key(item.flag("depthclamp", true)),
            blend: key(blend),
            ..pass.clone()
        };
        if item.flag("stenciltest", false) {
            pass.stencil = key(self.stencil(item, "front")?);
            pass.stencil_back = key(self.stencil(item, "back")?);
        }
        Ok(pass)
    }

    /// The choice that a project calls `ours`. An unknown one is an error at the item's key `name`.
    pub(super) fn choice<T: DeserializeOwned>(&self, item: Element, name: &str, ours: &str) -> Result<T, Diagnostic> {
        parse_choice(ours).map_err(|cause| self.out.error(&item.location_of(name), cause))
    }

    /// A choice whose name differs from ours only in letter case.
    fn named<T: DeserializeOwned>(&self, item: Element, name: &str, usual: &str) -> Result<T, Diagnostic> {
        self.choice(item, name, &snake(text_or(item, name, usual)))
    }

    fn blend(&mut self, item: Element) -> Result<BlendTable, Diagnostic> {
        Ok(BlendTable {
            src: Some(self.factor(item, "colorsrcfactor", "Source Alpha")?),
            dst: Some(self.factor(item, "colordstfactor", "Inverse Source Alpha")?),
            op: Some(self.named(item, "colorfunc", "Add")?),
            src_alpha: Some(self.factor(item, "alphasrcfactor", "Source Alpha")?),
            dst_alpha: Some(self.factor(item, "alphadstfactor", "Inverse Source Alpha")?),
            op_alpha: Some(self.named(item, "alphafunc", "Add")?),
        })
    }

    fn factor(&mut self, item: Element, name: &str, usual: &str) -> Result<Factor, Diagnostic> {
        match text_or(item, name, usual) {
            constant if constant.contains("Blend Factor") => {
                self.out.warn(&item.location_of(name), "a constant blend factor is taken to be one");
                Ok(Factor::One)
            }
            "Saturated Source Alpha" => Ok(Factor::SrcAlphaSaturate),
            other => {
                let ours =
                    snake(other).replace("inverse", "one_minus").replace("source", "src").replace("destination", "dst");
                self.choice(item, name, &ours)
            }
        }
    }

    /// `face` is `front` or `back`.
    fn stencil(&self, item: Element, face: &str) -> Result<StencilTable, Diagnostic> {
        Ok(StencilTable {
            func: Some(self.named(item, &format!("stencil{face}func"), "Equal")?),
            reference: Some(1),
            read_mask: Some(item.number("stencilref", 255.0) as u8),
            write_mask: Some(item.number("stencilmask", 0.0) as u8),
            pass: Some(self.stencil_action(item, &format!("stencil{face}pass"))?),
            fail: Some(self.stencil_action(item, &format!("stencil{face}fail"))?),
            depth_fail: Some(self.stencil_action(item, &format!("depth{face}fail"))?),
        })
    }

    fn stencil_action(&self, item: Element, name: &str) -> Result<StencilAction, Diagnostic> {
        let word = snake(text_or(item, name, "Keep"));
        if !word.contains("crease") {
            return self.choice(item, name, &word);
        }
        // SHADERed has these the wrong way round: its saturated actions wrap, and its plain ones saturate.
        Ok(match (word.contains("increase"), word.contains("saturated")) {
            (true, true) => StencilAction::IncrementWrap,
            (true, false) => StencilAction::Increment,
            (false, true) => StencilAction::DecrementWrap,
            (false, false) => StencilAction::Decrement,
        })
    }
}
