"""Programming languages, noted as test_queries.py describes."""

C = """\
#include <stdio.h>                      « import
#define LIMIT 3                         « variable LIMIT
#define TWICE(x) ((x) * 2)              « function TWICE
static const char *names[] = {"a"};     « variable names
int count;                              « variable count
int prototype(void);
char *pointer_prototype(void);
typedef void (*callback)(int);          « class callback
struct point {                          « class point +3
    int x;                              « variable x
    char *label;                        « variable label
};
/* one
   two */                               « quoted
static char **split(char *text) {       « function split +5
    struct point local;
    goto done;
done:
    return 0;
}
int *
match(void) {                           « function match +2
    return 0;
}
"""

JAVASCRIPT = """\
import a from "a";                      « import
const fs = require("fs");               « import
const { join } = require("path");       « import
export const LIMIT = 3;                 « variable LIMIT
const api = { get() {} };               « variable api
const twice = (x) => {                  « function twice +3
  const local = 2;
  return x * local;
};
exports.run = function () {};           « function exports.run
export default class Router {           « class Router +7
  routes = [];                          « variable routes
  handle = () => {};                    « function handle
  match(path) {                         « function match +3
    return `one
two`;                                   « quoted
  }
}
describe("router", () => {              « class router +2
  it("matches a path", () => {});       « function matches a path
});
"""

TYPESCRIPT = f"""{JAVASCRIPT}\
interface Shape {{                      « class Shape +3
  sides: number;                        « variable sides
  area(): number;                       « function area
}}
type Id = string;                       « class Id
enum Color {{ Red }}                    « class Color
namespace Shapes {{                     « extension Shapes +2
  export function make() {{}}           « function make
}}
"""

CODE = {
    "a.py": '''\
import os                               « import
from a import (                         « import
    b,
)
LIMIT: int = 3                          « variable LIMIT
type Pair[T] = tuple[T, T]              « class Pair
class Router:                           « class Router +8
    """One.
    Two."""                             « quoted
    routes = []                         « variable routes

    @staticmethod
    async def match(path):              « function match +2
        local = path
        return local
''',
    "a.js": JAVASCRIPT,
    "a.ts": TYPESCRIPT,
    "a.tsx": TYPESCRIPT,
    "a.go": """\
package a
import (                                « import
    "fmt"
)
const (
    Low = iota                          « variable Low
    High                                « variable High
)
var (
    count int                           « variable count
)
var _ Matcher = Router{}
var run = func() {}                     « function run
type Matcher interface {                « class Matcher +2
    match() string                      « function match
}
type Router struct {                    « class Router +2
    routes []string                     « variable routes
}
func (r Router) match() string {        « function match +4
    var local = `one
two`                                    « quoted
    return local
}
""",
    "a.rs": """\
use std::fmt;                           « import
const LIMIT: u8 = 3;                    « variable LIMIT
struct Point {                          « class Point +2
    x: u8,                              « variable x
}
trait Shape {                           « class Shape +2
    fn area(&self);                     « function area
}
impl Point {}                           « extension Point
impl Shape for Point {                  « extension Shape Point +5
    fn area(&self) {                    « function area +3
        const LOCAL: &str = r"one
two";                                   « quoted
    }
}
macro_rules! twice { () => {}; }        « function twice
mod tests {}                            « extension tests
""",
    "A.java": '''\
import java.util.List;                  « import
class Router {                          « class Router +9
    private int count = 0;              « variable count
    Router() {}                         « function Router
    @Override
    String match(String path) {         « function match +4
        String local = """
            one""";                     « quoted
        return local;
    }
}
interface Shape {                       « class Shape +2
    int area();                         « function area
}
record Point(int x) {}                  « class Point
''',
    "a.c": C,
    "a.cpp": C
    + """\
namespace app {                         « extension app +9
const int kLimit = 3;                   « variable kLimit
class Router {                          « class Router +6
 public:
  ~Router() {}                          « function ~Router
  operator bool() { return true; }      « function operator bool
  virtual void run() = 0;               « function run
  void declared();
};
}
const Name& Router::name() const {      « function Router::name +3
  return R"(one
two)";                                  « quoted
}
""",
    "a.m": C
    + """\
@interface Router : NSObject            « class Router +3
@property NSString *name;               « variable name
- (void)match:(int)a with:(int)b;       « function match with
@end
@interface Router ()                    « extension Router +1
@end
@interface Router (Extra)               « extension Router Extra +1
@end
@implementation Router                  « extension Router +5
- (void)match:(int)a                    « function match with +2
         with:(int)b {
}
+ (void)reset {}                        « function reset
@end
""",
    "A.cs": """\
using System;                           « import
namespace App {                         « extension App +12
    public partial class Page {}        « extension Page
    class Router {                      « class Router +9
        int count = 0;                  « variable count
        int Size { get; set; }          « variable Size
        int Twice => count * 2;         « function Twice
        Router() {}                     « function Router
        string match() {                « function match +3
            var local = @"one
two";                                   « quoted
        }
    }
}
""",
    "a.rb": """\
require "json"                          « import
module App                              « extension App +10
  LIMIT = 3                             « variable LIMIT
  class Router                          « class Router +7
    def self.build; end                 « function build
    def match(path)                     « function match +4
      local = <<~TEXT
        one                             « quoted
      TEXT                              « quoted
    end
  end
end
RSpec.describe Router do                « class Router +3
  it "matches" do                       « function matches +1
  end
end
""",
    "a.php": """\
<?php
namespace App;
use App\\Shape;                         « import
require_once "a.php";                   « import
class Router {                          « class Router +7
    const LIMIT = 3;                    « variable LIMIT
    private $routes = [];               « variable $routes
    public function match($path) {      « function match +3
        $local = 'one
two';                                   « quoted
    }
}
""",
    "a.swift": '''\
import Foundation                       « import
let limit = 3                           « variable limit
struct X {                              « class X +5
    let count: Int                      « variable count
    var twice: Int { count * 2 }        « function twice
    init() { count = 0 }                « function init
    static func == (a: X, b: X) {}      « function ==
}
extension X: Shape {                    « extension X +6
    func match() -> Text {              « function match +4
        let local = """
        one                             « quoted
        """                             « quoted
    }
}
protocol Shape {                        « class Shape +2
    func area() -> Int                  « function area
}
typealias Id = String                   « class Id
''',
    "a.kt": '''\
import a.b                              « import
val limit = 3                           « variable limit
class Router {                          « class Router +8
    val count = 0                       « variable count
    val twice: Int                      « function twice +1
        get() = count * 2
    fun match(path: String) {           « function match +3
        val local = """one
two"""                                  « quoted
    }
}
object Routes                           « class Routes
''',
    "a.scala": '''\
import a.b                              « import
trait Shape {                           « class Shape +2
  def area: Int                         « function area
}
object Router {                         « class Router +6
  val limit = 3                         « variable limit
  def find(path: String) = {            « function find +3
    val local = """one
two"""                                  « quoted
  }
}
''',
    "a.lua": """\
local json = require("json")            « import
local M = {}                            « variable M
function M.match(path)                  « function M.match +3
  local text = [[one
two]]                                   « quoted
end
M.run = function() end                  « function M.run
""",
    "a.sh": """\
source ./lib.sh                         « import
export LIMIT=3                          « variable LIMIT
match() {                               « function match +4
  inner=1
  echo "one
two"                                    « quoted
}
cat <<text
# one                                   « quoted
text                                    « quoted
""",
    "a.ex": '''\
defmodule App.Router do                 « class App.Router +12
  use Plug                              « import
  @doc """
  One.                                  « quoted
  """                                   « quoted
  def match(path) when path != "" do    « function match +2
    String.trim(path)
  end
  def match(_), do: nil                 « function match
  defp limit, do: 3                     « function limit
  test "matches" do                     « function matches +1
  end
end
defimpl Size, for: Map do               « extension Size Map +1
end
''',
    "a.zig": """\
const std = @import("std");             « import
const limit = 3;                        « variable limit
pub const Point = struct {              « class Point +5
    x: u8,                              « variable x
    pub fn match() void {               « function match +2
        const local = 1;
    }
};
test "matches" {}                       « function matches
""",
}
