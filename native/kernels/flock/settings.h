// As src/logic/flocking/flock-settings.ts packs them.
#pragma once

#include <stdint.h>

namespace shoal {

enum RuleIndex { kSeparation, kAlignment, kCohesion, kChase, kFlee, kRules };

struct Rule {
  // A rule with weight 0 is off.
  float weight;
  float radius;
  // c × |c|, where c is the cosine of half the view angle. So −1 sees all round.
  float view;
};

enum class Edges : uint32_t { kHard, kSoft, kWrap };

// A set of species is one word, so a lane tests a candidate with one instruction.
constexpr uint32_t kMostSpecies = 32;

struct Species {
  float minSpeed;
  float maxSpeed;
  float fleeSpeed;
  uint32_t schoolsWith;
  uint32_t chases;
  uint32_t flees;
};

struct FlockSettings {
  float min[3];
  float max[3];
  // Varies which neighbours a capped boid samples.
  uint32_t tick;

  // 2 or 3.
  uint32_t axes;
  float dt;
  // The largest radius of a rule that is on.
  float radius;
  Rule rules[kRules];
  uint32_t alignsWithSelf;
  // 0 for no limit, as is the next.
  float maxForce;
  uint32_t maxNeighbours;
  Edges edges;
  // Soft edges push from this far inside, and at the edge itself this hard.
  float margin;
  float edgeWeight;
  Species species[kMostSpecies];
  uint8_t speciesOfLayer[256];
};

}  // namespace shoal
