import { required } from "../command.ts";

export const target = required("A pane id such as tmux:%7, an agent's address, or `sidebar`");
