// Starts the one-file page: unpacks the board, and hands it to a player.
import { Player } from "./player.js";

async function startPage() {
  const { textContent: packed, dataset } = document.getElementById("board");
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const board = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  const player = new Player(({ done, total }) => {
    const counts = [done, total].map((count) => count.toLocaleString("en"));
    document.getElementById("score").textContent = `${counts.join(" of ")} joined`;
  });
  document.querySelector("main").append(player.node);
  // The same cut with another picture is another game.
  await player.open({ ...board, id: board.id + dataset.checksum }, document.getElementById("picture").textContent);
}

startPage().catch((error) => {
  const message = document.createElement("p");
  message.textContent = `The puzzle did not open. The file may be damaged, or this browser too old. (${error.message})`;
  document.querySelector("main").replaceChildren(message);
});
