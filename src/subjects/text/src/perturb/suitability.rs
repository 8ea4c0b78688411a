//! Finds whether a perturbation suits some data.

use brittle_base::draw::Draws;

use super::{Params, SettingsError, TextFamily, TextPerturbation, strength};
use crate::item::Item;
use crate::query::Query;

impl TextPerturbation {
    /// Succeeds if these settings, at full strength, apply to at least one of `items`.
    pub fn check(&self, params: &Params, items: &[Item]) -> Result<(), SettingsError> {
        let params = at_full_strength(params);
        let mut refusal = Ok(());
        for item in items {
            match self.queries(item, self.conditions[0].id, &params, &mut Draws::new(0, &item.id, self.id)) {
                Ok(_) => return Ok(()),
                Err(why) => {
                    refusal =
                        Err(SettingsError::Inapplicable { label: self.label, why, advice: self.applies_to })
                }
            }
        }
        refusal
    }

    /// Whether these settings, at full strength, change at least one of `items`. A control need only apply.
    pub(super) fn has_effect(&self, params: &Params, items: &[Item]) -> bool {
        let params = at_full_strength(params);
        let changes = |item: &Item, condition| {
            let queries = self.queries(item, condition, &params, &mut Draws::new(0, &item.id, self.id));
            queries.is_ok_and(|queries| self.family == TextFamily::Control || queries != [Query::from(item)])
        };
        // Without items there is nothing to rule one out.
        items.is_empty()
            || items.iter().any(|item| self.conditions.iter().any(|condition| changes(item, condition.id)))
    }
}

fn at_full_strength(params: &Params) -> Params {
    let mut params = params.clone();
    params.insert(strength::KEY.into(), "1".into());
    params
}
