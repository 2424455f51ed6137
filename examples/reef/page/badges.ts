export interface Badge {
  readonly name: string;
  readonly color: string;
}

const BADGES: readonly Badge[] = [
  { name: 'Mako', color: '#4fe3ff' },
  { name: 'Tiger', color: '#ff9b3d' },
  { name: 'Thresher', color: '#ff6fb5' },
  { name: 'Lemon', color: '#f4f05a' },
  { name: 'Bull', color: '#ff5a52' },
  { name: 'Nurse', color: '#7dff8a' },
  { name: 'Goblin', color: '#bd8cff' },
  { name: 'Silky', color: '#ffffff' },
  { name: 'Blue', color: '#6f9bff' },
  { name: 'Copper', color: '#d9a07a' },
  { name: 'Zebra', color: '#2fd1a8' },
  { name: 'Angel', color: '#ffc9dc' },
];

export function badgeOf(number: number): Badge {
  return BADGES[number % BADGES.length];
}
