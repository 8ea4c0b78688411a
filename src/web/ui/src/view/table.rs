//! Tables of figures, which become labelled blocks on a narrow screen.

use brittle_base::figure::Table;
use yew::prelude::*;

/// A cell of up to this many characters stays on one line.
const UNBROKEN: usize = 9;

pub fn titled(Table { title, note, columns, rows }: &Table) -> Html {
    let rows = rows.iter().map(|row| (row[0].clone().into(), row[1..].to_vec()));
    html! { <>{ table(title, columns, rows) }if !note.is_empty() { <p class="help">{ note }</p> }</> }
}

pub fn table(
    name: &str,
    columns: &[impl AsRef<str>],
    rows: impl Iterator<Item = (Html, Vec<String>)>,
) -> Html {
    html! {
        // Focusable, so that a keyboard can scroll it on a narrow screen.
        <div class="table" tabindex="0">
            <table>
                <caption>{ name }</caption>
                <thead><tr>for column in columns { <th scope="col">{ column.as_ref() }</th> }</tr></thead>
                <tbody>
                    for (heading, cells) in rows {
                        <tr>
                            <th scope="row">{ heading }</th>
                            for (cell, column) in cells.into_iter().zip(&columns[1..]) {
                                <td data-column={column.as_ref().to_owned()} class={classes!((cell.chars().count() > UNBROKEN).then_some("wraps"))}>if !cell.is_empty() { { cell } }</td>
                            }
                        </tr>
                    }
                </tbody>
            </table>
        </div>
    }
}
