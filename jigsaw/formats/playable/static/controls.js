// The elements around the table: its buttons, its messages and the finished picture.

const KEYS = "N and P pick a piece, arrows move it, R turns it and Enter sets it down. Plus and minus zoom.";
const MARKUP = `
  <div class="player-surface" tabindex="0" role="application" aria-label="The table. ${KEYS}"></div>
  <img class="player-picture" alt="The finished picture" hidden>
  <p class="player-message" role="status"></p>
  <p class="player-spoken" aria-live="polite"></p>
  <p class="player-keys" aria-hidden="true">${KEYS}</p>
  <div class="player-bar">
    <span>
      <button type="button" name="picture" aria-pressed="false">Picture</button>
      <button type="button" name="border" aria-pressed="false">Border only</button>
      <button type="button" name="turning" aria-pressed="false">Turn pieces</button>
    </span>
    <span>
      <button type="button" name="shuffle">Shuffle</button>
      <button type="button" name="solve">Solve</button>
      <button type="button" name="undo">Undo</button>
    </span>
    <span>
      <button type="button" name="out" aria-label="Zoom out">&minus;</button>
      <button type="button" name="in" aria-label="Zoom in">+</button>
      <button type="button" name="fit">Fit</button>
    </span>
  </div>`;

export class Controls {
  node = Object.assign(document.createElement("div"), { className: "player", innerHTML: MARKUP });
  surface = this.#part("surface");

  /** `press` is called with the name of any button but the picture's, which needs no game. */
  constructor(press) {
    for (const button of this.node.querySelectorAll("button")) button.onclick = () => press(button.name);
    this.#button("picture").onclick = this.#part("picture").onclick = () => {
      this.#showPicture(this.#part("picture").hidden);
    };
  }

  /** Offer what suits this game. `address` is its picture's, if it has one. */
  open(game, address) {
    this.#button("picture").hidden = !address;
    this.#button("border").hidden = this.#button("turning").hidden = !game.isLoose;
    if (address) this.#part("picture").src = address;
    else this.#showPicture(false);
  }

  update({ solved, moves, helped, isAsPictured }, { borderOnly, turning, canUndo }) {
    this.#button("border").setAttribute("aria-pressed", borderOnly);
    this.#button("turning").setAttribute("aria-pressed", turning);
    this.#button("undo").disabled = !canUndo;
    this.#button("solve").disabled = solved;
    this.node.toggleAttribute("data-solved", solved);
    const counted = `${moves.toLocaleString("en")} ${moves > 1 ? "moves" : "move"}`;
    this.say(solved && moves && !helped ? `Solved in ${counted}${isAsPictured ? "" : ", another way"}` : "");
  }

  /** Whether the last update showed a solved puzzle. */
  get isSolved() {
    return this.node.hasAttribute("data-solved");
  }

  /** Show a message until the next update. */
  say(text) {
    this.#part("message").textContent = text;
  }

  /** Tell only a screen reader. */
  announce(text) {
    this.#part("spoken").textContent = text;
  }

  #showPicture(isShown) {
    this.#part("picture").hidden = !isShown;
    this.#button("picture").setAttribute("aria-pressed", isShown);
  }

  #part(name) {
    return this.node.querySelector(`.player-${name}`);
  }

  #button(name) {
    return this.node.querySelector(`[name=${name}]`);
  }
}
