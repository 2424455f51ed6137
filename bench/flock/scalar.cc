// The standard flock in the best scalar form that we know: boids stay sorted by cell, neighbours are
// collected without a branch, and a second pass sums them.
//
// Usage: scalar INPUT OUTPUT SIDE TICKS. Both files hold x, y, z, vx, vy, vz for each boid, as floats. OUTPUT
// is the state after one tick, in the input's order. It prints the mean nanoseconds a boid a tick.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr float kRadius = 4;
constexpr float kDt = 1.0f / 30;
constexpr int kCellsPerRadius = 4;

struct Vector {
  float x, y, z;
};

struct Boid {
  Vector position, velocity;
};

class Flock {
 public:
  Flock(std::vector<Boid> boids, float side)
      : side_(side),
        lines_(int(side / kRadius) + 3),
        lineCells_(lines_ * kCellsPerRadius),
        boids_(std::move(boids)),
        positions_(boids_.size()),
        velocities_(boids_.size()),
        cells_(boids_.size()),
        sources_(boids_.size()),
        near_(boids_.size() + 1),
        starts_(size_t(lineCells_) * lines_ * lines_ + 2) {}

  void tick() {
    sort();
    for (uint32_t boid = 0; boid < boids_.size(); boid++) steer(boid);
  }

  // In the order that the boids had before the last tick.
  std::vector<Boid> unsorted() const {
    std::vector<Boid> result(boids_.size());
    for (size_t boid = 0; boid < boids_.size(); boid++) result[sources_[boid]] = boids_[boid];
    return result;
  }

 private:
  // A border of empty cells spares every bounds check.
  uint32_t cellOf(const Vector& at) const {
    const int line = (int(at.z / kRadius) + 1) * lines_ + int(at.y / kRadius) + 1;
    return line * lineCells_ + int(at.x * (kCellsPerRadius / kRadius)) + kCellsPerRadius;
  }

  void sort() {
    std::fill(starts_.begin(), starts_.end(), 0);
    for (size_t boid = 0; boid < boids_.size(); boid++)
      starts_[(cells_[boid] = cellOf(boids_[boid].position)) + 2]++;
    for (size_t cell = 1; cell < starts_.size(); cell++) starts_[cell] += starts_[cell - 1];
    for (size_t boid = 0; boid < boids_.size(); boid++) {
      const uint32_t place = starts_[cells_[boid] + 1]++;
      positions_[place] = boids_[boid].position;
      velocities_[place] = boids_[boid].velocity;
      sources_[place] = boid;
    }
  }

  // The boid itself is among those collected.
  uint32_t collect(const Vector own) {
    const Vector* positions = positions_.data();
    uint32_t* near = near_.data();
    uint32_t count = 0;
    const uint32_t cell = cellOf(own);
    for (int z = -1; z <= 1; z++) {
      for (int y = -1; y <= 1; y++) {
        const uint32_t middle = cell + (z * lines_ + y) * lineCells_;
        const uint32_t end = starts_[middle + kCellsPerRadius + 1];
        for (uint32_t other = starts_[middle - kCellsPerRadius]; other < end; other++) {
          const Vector d = {positions[other].x - own.x, positions[other].y - own.y,
                            positions[other].z - own.z};
          near[count] = other;
          count += d.x * d.x + d.y * d.y + d.z * d.z < kRadius * kRadius;
        }
      }
    }
    return count;
  }

  void steer(uint32_t boid) {
    const Vector own = positions_[boid];
    Vector velocity = velocities_[boid];
    const uint32_t count = collect(own);
    Vector push = {};
    Vector sum = {-velocity.x, -velocity.y, -velocity.z};
    for (uint32_t index = 0; index < count; index++) {
      const Vector& at = positions_[near_[index]];
      const Vector& moving = velocities_[near_[index]];
      const Vector d = {at.x - own.x, at.y - own.y, at.z - own.z};
      const float weight = 1 / std::max(d.x * d.x + d.y * d.y + d.z * d.z, 0.01f);
      push = {push.x + d.x * weight, push.y + d.y * weight, push.z + d.z * weight};
      // Alignment and cohesion have the same weight, so one sum serves both.
      sum = {sum.x + (moving.x + d.x), sum.y + (moving.y + d.y), sum.z + (moving.z + d.z)};
    }
    if (count > 1) {
      const float share = 1.0f / (count - 1);
      velocity.x += kDt * 2 * (sum.x * share - velocity.x - push.x);
      velocity.y += kDt * 2 * (sum.y * share - velocity.y - push.y);
      velocity.z += kDt * 2 * (sum.z * share - velocity.z - push.z);
    }
    const float speed =
        std::sqrt(velocity.x * velocity.x + velocity.y * velocity.y + velocity.z * velocity.z);
    const float scale = speed > 0 ? std::clamp(speed, 5.0f, 10.0f) / speed : 1;
    Boid& result = boids_[boid];
    move(own.x, velocity.x * scale, result.position.x, result.velocity.x);
    move(own.y, velocity.y * scale, result.position.y, result.velocity.y);
    move(own.z, velocity.z * scale, result.position.z, result.velocity.z);
  }

  void move(float from, float speed, float& position, float& velocity) const {
    const float moved = from + speed * kDt;
    position = moved < 0 ? -moved : moved > side_ ? 2 * side_ - moved : moved;
    velocity = position == moved ? speed : -speed;
  }

  const float side_;
  const int lines_;
  const int lineCells_;
  std::vector<Boid> boids_;
  std::vector<Vector> positions_, velocities_;
  std::vector<uint32_t> cells_, sources_, near_, starts_;
};

}  // namespace

int main(int count, char** arguments) {
  FILE* input = count == 5 ? fopen(arguments[1], "rb") : nullptr;
  FILE* output = input ? fopen(arguments[2], "wb") : nullptr;
  if (!output) return 2;
  std::vector<Boid> boids;
  for (Boid boid; fread(&boid, sizeof boid, 1, input) == 1;) boids.push_back(boid);
  const int ticks = atoi(arguments[4]);

  Flock flock(boids, atof(arguments[3]));
  std::chrono::duration<double, std::nano> spent{};
  for (int tick = 0; tick < ticks; tick++) {
    const auto started = std::chrono::steady_clock::now();
    flock.tick();
    spent += std::chrono::steady_clock::now() - started;
    if (tick == 0) fwrite(flock.unsorted().data(), sizeof(Boid), boids.size(), output);
  }
  printf("%f\n", spent.count() / ticks / boids.size());
  return fclose(output) == 0 ? 0 : 2;
}
