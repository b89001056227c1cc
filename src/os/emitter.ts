/** How a lower folder tells higher ones that something happened, without knowing them. */
export class Emitter<Event = void> {
  private readonly listeners: ((event: Event) => void)[] = [];

  on(listener: (event: Event) => void): void {
    this.listeners.push(listener);
  }

  emit(event: Event): void {
    for (const listener of this.listeners) listener(event);
  }
}
