// The user's own rows. Whatever would replace them, in this tab or from another, sets them aside first.
import { recall, remember } from "../parts/storage.js";
import { isSame } from "../parts/values.js";

const MOST_SET_ASIDE = 20;

const asDraft = (kept) => kept && { rows: String(kept.rows ?? ""), mark: String(kept.mark ?? "") };
const isSameDraft = (one, other) => isSame(asDraft(one), asDraft(other));

export class Draft {
  /** The rows that were last typed in this tab, or else in any. Null while the sample or a link is on show. */
  own = asDraft(recall("sessionStorage", "border-draft") ?? recall("localStorage", "border-draft"));
  #aside = []; // stands in for the browser's copy where none is allowed

  get setAside() {
    const kept = recall("localStorage", "border-set-aside") ?? this.#aside;
    return kept.filter((draft) => !isSameDraft(draft, this.own));
  }

  /** Returns whether the browser kept them. */
  typed(draft) {
    const stored = recall("localStorage", "border-draft");
    if (!isSameDraft(stored, this.own)) this.#putAside(stored);
    this.own = asDraft(draft);
    remember("sessionStorage", "border-draft", draft);
    return remember("localStorage", "border-draft", draft);
  }

  /** Other rows take their place. With `isForGood`, a reload does not bring them back by itself. */
  replaced(isForGood) {
    if (isForGood) {
      this.#putAside(recall("localStorage", "border-draft"));
      for (const where of ["localStorage", "sessionStorage"]) remember(where, "border-draft", null);
    }
    this.#putAside(this.own);
    this.own = null;
  }

  /** Returns the rows that were last set aside. Those on show go to the far end, so that they come round again. */
  bringBack() {
    const [rest, shown] = [this.setAside, this.own];
    const back = rest.pop();
    this.#keep([...(shown?.rows ? [shown] : []), ...rest]);
    this.typed(back);
    return back;
  }

  #putAside(draft) {
    const kept = recall("localStorage", "border-set-aside") ?? this.#aside;
    if (draft?.rows) this.#keep([...kept.filter((other) => !isSameDraft(other, draft)), asDraft(draft)]);
  }

  #keep(drafts) {
    this.#aside = drafts.slice(-MOST_SET_ASIDE);
    remember("localStorage", "border-set-aside", this.#aside);
  }
}
