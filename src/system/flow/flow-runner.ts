import { ShoalError } from '../../../protocol/errors.ts';
import { random, streamOf } from '../../data/random.ts';
import type { State } from '../../data/state.ts';
import { World } from '../../data/world.ts';
import type { System } from '../../logic/systems/system.ts';
import { refusePromise } from '../../logic/systems/system-jobs.ts';
import { Blame } from '../tick/room-error.ts';
import { checkTicks, type Flow, type FlowNode, type Transition } from './define-flow.ts';

interface Progress {
  state: string;
  endsAt: number;
  /** For each state with a timer, the tick when it runs out; 0 while the state is not active. */
  readonly timers: Record<string, number>;
}

/** Moves a room through its flow. All that it knows is in the flow's resource. */
export class FlowRunner {
  private readonly flow: Flow;
  private readonly state: State;
  private readonly world: World;
  private readonly progress: Progress;

  constructor(flow: Flow, state: State) {
    this.flow = flow;
    this.state = state;
    this.world = new World(state);
    this.progress = this.world.resource(flow.resource) as unknown as Progress;
  }

  /** Whether a system is to run now. Undefined for one that no state names, which always runs. */
  gateOf(system: System): (() => boolean) | undefined {
    const nodes = [...this.flow.nodes.values()];
    const allowing = nodes.filter(({ line }) => line.some(({ systems }) => systems?.includes(system)));
    const names = new Set(allowing.map(({ name }) => name));
    return names.size > 0 ? () => names.has(this.progress.state) : undefined;
  }

  start(): void {
    const [first] = this.flow.nodes.values();
    this.move([], 0, first);
  }

  /** Takes at most one transition: the innermost state's first, in list order, and its timer last. */
  advance(): void {
    const { line } = this.nodeOf(this.progress.state);
    for (let depth = line.length - 1; depth >= 0; depth--) {
      const source = line[depth];
      const { name, after, transitions } = source;
      const taken = transitions?.find((transition) =>
        this.call(name, 'transition', () => this.holds(transition)),
      );
      // A save from before the state had a timer holds none.
      if (after && this.progress.timers[name] === 0) this.startTimer(source);
      const to = taken?.to ?? (after && this.state.tick >= this.progress.timers[name] ? after.to : undefined);
      if (to === undefined) continue;
      const target = this.nodeOf(to);
      // The target is always entered afresh, even if it is active, and so is any state that it does not lie in.
      const kept = target.line.findIndex((node, level) => node === target || node !== line[level]);
      this.move(line, kept, target);
      return;
    }
  }

  private holds({ on, when }: Transition): boolean {
    const values = on ? this.state.events.read(this.state.events.indexOf(on)) : [undefined];
    return values.some((value) => {
      const verdict = when ? when(this.world, value as never) : true;
      refusePromise(verdict);
      return verdict;
    });
  }

  /** Leaves all but the outer `kept` states of `from`, and enters `target` and the first states inside it. */
  private move(from: readonly FlowNode[], kept: number, target: FlowNode): void {
    const { world, progress } = this;
    let leaf = target;
    while (leaf.states) leaf = this.nodeOf(Object.keys(leaf.states)[0]);

    for (const node of from.slice(kept).reverse()) {
      this.call(node.name, 'exit', () => refusePromise(node.exit?.(world)));
      if (node.after) progress.timers[node.name] = 0;
      const isWanted = (scene: string): boolean =>
        leaf.line.some((other) => other !== node && other.scenes.includes(scene));
      for (const scene of node.scenes.filter((each) => !isWanted(each))) world.unloadScene(scene);
    }
    progress.state = leaf.name;
    for (const node of leaf.line.slice(kept)) {
      this.call(node.name, 'enter', () => {
        const unloaded = node.scenes.find((scene) => !world.loadScene(scene));
        if (unloaded)
          throw new ShoalError(`a kind has no room for the nodes of the scene ${unloaded}; raise its max`);
        refusePromise(node.enter?.(world));
      });
      if (node.after) this.startTimer(node);
    }
    this.showTimer();
  }

  private startTimer({ name, after }: FlowNode): void {
    this.call(name, 'timer', () => {
      const ticks = typeof after?.ticks === 'function' ? after.ticks(this.world) : (after?.ticks as number);
      checkTicks('its', ticks);
      this.progress.timers[name] = this.state.tick + ticks;
    });
    this.showTimer();
  }

  private showTimer(): void {
    const { progress } = this;
    const running = this.nodeOf(progress.state).line.flatMap(
      ({ name, after }) => (after && progress.timers[name]) || [],
    );
    progress.endsAt = running.length > 0 ? Math.min(...running) : 0;
  }

  private call<T>(name: string, part: string, action: () => T): T {
    const owner = `the ${part} of the state "${name}"`;
    random.key(this.state.seed, this.state.tick, streamOf(owner), 0);
    return Blame.on(owner, action);
  }

  private nodeOf(name: string): FlowNode {
    return this.flow.nodes.get(name) as FlowNode;
  }
}
