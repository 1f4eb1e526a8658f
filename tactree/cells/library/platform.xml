<mujoco>
  <!-- A plate on a pole in a gimbal, whose middle is the origin. A counterweight balances it. -->
  <default>
    <joint range="-25 25" armature="0.00002" damping="0.002"
           solreffriction="0.004 1" solimpfriction="0.999 0.9999 0.0001"/>
    <geom contype="0" conaffinity="0" rgba="0.45 0.5 0.58 1"/>
  </default>
  <worldbody>
    <geom name="bearing" type="cylinder" size="0.02 0.006"/>
    <body name="top">
      <joint name="roll" axis="1 0 0"/>
      <joint name="pitch" axis="0 1 0"/>
      <geom name="plate" type="box" size="0.035 0.035 0.003" pos="0 0 0.057" mass="0.03"
            contype="1" conaffinity="1" rgba="0.85 0.7 0.2 1"/>
      <geom name="pole" type="capsule" size="0.003" fromto="0 0 -0.03 0 0 0.054" mass="0"/>
      <geom name="counterweight" size="0.012" pos="0 0 -0.03" mass="0.057"/>
    </body>
  </worldbody>
</mujoco>
